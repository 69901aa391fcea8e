#!/usr/bin/env bash
# Runs a command beside a real Slurm of one node, on loopback, with four stand-in GPUs. Needs root.
#
#   tests/slurm.sh tests/run.sh
#
# Jobs in the partition `urgent` preempt the others: at once in `main`, and after a grace time in `grace`.
set -euo pipefail
# shellcheck source=jobs/setup.sh
source "$(dirname "$0")/../jobs/setup.sh"
if ((EUID != 0)); then
  echo "Starting Slurm needs root, so its tests will be skipped." >&2
  exec "$@"
fi
# The daemons listen on the address of the host's name.
if [[ $(getent ahostsv4 "$(hostname)") != "127.0.0.1 "* && $(hostname) != localhost ]]; then
  exec unshare --uts sh -c 'hostname localhost && exec "$@"' - "$0" "$@"
fi
# slurmd looks for PMIx only as it starts, and by the name that the -dev package gives it.
install_missing slurm-wlm munge libpmix-dev
PATH=$PATH:/usr/sbin

home=$(mktemp -d /tmp/halocline-slurm-XXXXXX)
chmod 755 "$home"
port=${HALOCLINE_SLURM_PORT:-16827}
export SLURM_CONF=$home/slurm.conf HALOCLINE_TEST_SLURM=1
mkdir "$home"/{state,spool}
for n in 0 1 2 3; do
  mknod "$home/gpu$n" c 1 3
  echo "Name=gpu File=$home/gpu$n"
done >"$home/gres.conf"
# No control group is used, but version 2 would be detected, and needs systemd.
echo CgroupPlugin=cgroup/v1 >"$home/cgroup.conf"
cat >"$SLURM_CONF" <<END
ClusterName=halocline
SlurmUser=root
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
# Open MPI names its shared memory after the job, so two of these must not number theirs alike.
FirstJobId=$((port * 1000))
# A requeued job waits until its credential has expired.
AuthInfo=socket=$home/munge.socket,cred_expire=5
StateSaveLocation=$home/state
SlurmdSpoolDir=$home/spool
SlurmctldPidFile=$home/slurmctld.pid
SlurmdPidFile=$home/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
GresTypes=gpu
NodeName=localhost NodeAddr=127.0.0.1 Sockets=1 CoresPerSocket=8 RealMemory=16000 Gres=gpu:4
PartitionName=main Nodes=localhost Default=YES
PartitionName=grace Nodes=localhost GraceTime=60
PartitionName=urgent Nodes=localhost PriorityTier=2
END

daemons=()
start() {
  "$@" >"$home/$1.log" 2>&1 &
  daemons+=($!)
}
# await SECONDS COMMAND...
await() {
  local end=$((SECONDS + $1))
  until "${@:2}"; do
    ((SECONDS < end)) || return 1
    sleep 0.2
  done
}
is_idle() { [[ $(timeout 5 sinfo -h -p main -o %T 2>/dev/null) == idle ]]; }
stop() {
  # A job's processes would outlive the daemons.
  { timeout 10 scancel --user=root && await 45 is_idle; } || true
  kill "${daemons[@]}" || true
  wait
  rm -rf "$home"
}
trap stop EXIT

mungekey --create --keyfile="$home/munge.key"
start munged --foreground --force --origin=127.0.0.1 --socket="$home/munge.socket" --key-file="$home/munge.key" \
  --pid-file="$home/munged.pid" --seed-file="$home/munged.seed"
await 10 test -S "$home/munge.socket"
start slurmctld -D
start slurmd -D -N localhost
if ! await 30 is_idle; then
  tail "$home"/*.log >&2
  echo "Slurm did not start. If ports $port and $((port + 1)) are taken, set HALOCLINE_SLURM_PORT." >&2
  exit 1
fi
# Otherwise each test would wait minutes for its ranks.
if ! timeout 60 srun --mpi=pmix true; then
  tail -n 20 "$home/slurmd.log" >&2
  echo "Slurm cannot start ranks through PMIx." >&2
  exit 1
fi
"$@"
