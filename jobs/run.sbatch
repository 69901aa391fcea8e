#!/usr/bin/env bash
# Carries a case to its end, with one rank for each GPU, through as many time limits and preemptions as it takes:
#
#   sbatch [Slurm's options] jobs/run.sbatch CASE.toml [options of halocline run]
#
# To stop it with a checkpoint, make a file named STOP in the output folder.
#SBATCH --job-name=halocline
#SBATCH --output=halocline-%j.log
#SBATCH --open-mode=append
#SBATCH --requeue

# ---- Your site. Options given to sbatch override these. Keep --ntasks-per-node equal to --gpus-per-node.
##SBATCH --account=NAME
##SBATCH --partition=NAME
##SBATCH --mem-per-gpu=64G
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=2
#SBATCH --time=04:00:00
# module load openmpi hdf5 cuda nccl
launcher=${HALOCLINE_LAUNCHER:-srun} # or mpirun
halocline=${HALOCLINE:-}             # empty: the one installed with this script, on the path, or in build/
# ----

set -u
say() { echo "run.sbatch: $*"; }
refuse() {
  say "$*" >&2
  exit 2
}
[[ $# -gt 0 && $1 != -* && -v SLURM_JOB_ID ]] || refuse "usage: sbatch run.sbatch CASE.toml [options of halocline run]"

# The plain id of an array's last member stands for the whole array.
job=$SLURM_JOB_ID
[[ ! -v SLURM_ARRAY_TASK_ID ]] || job=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID

if [[ -z $halocline ]]; then
  # Slurm runs a copy of this script, but records its path, with the arguments after it.
  home=$(scontrol show job "$job" | sed -n 's|^ *Command=\(.*\)/run\.sbatch.*|\1|p')
  halocline=$(PATH=${home:+$home:}$PATH:$SLURM_SUBMIT_DIR/build:$home/../build type -P halocline) ||
    refuse "halocline is neither beside this script nor on the path. Name it in the variable HALOCLINE"
fi

options=()
output=${1##*/}
output=${output%.*}.out
while (($# > 0)); do
  case $1 in
    --output) output=${2:-} && shift ;;
    --output=*) output=${1#*=} ;;
    --sweep) # KEY VALUE..., from sweep.sh: each member of the array takes one value
      values=("${@:3}")
      setting=$2=${values[SLURM_ARRAY_TASK_ID]}
      options+=(--set "$setting")
      output=${output%.out}-${setting//\//%2F}.out
      break
      ;;
    *) options+=("$1") ;;
  esac
  shift
done

# Every rank sees all GPUs of its node and takes its own: hiding the others can turn off NVLink.
case $launcher in
  # If a rank dies, the others are ended after --wait seconds.
  srun) launch=(srun --mpi=pmix --gpu-bind=none --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" --wait=30) ;;
  mpirun)
    launch=(mpirun --bind-to none)
    # When Slurm ends a job, the ranks have TERM too. mpirun would kill them before they have their checkpoint.
    env --block-signal=TERM true 2>/dev/null && launch=(env --block-signal=TERM "${launch[@]}")
    ;;
  *) refuse "the launcher must be srun or mpirun, not $launcher" ;;
esac

# That of step 0 is no progress.
checkpoints() { stat --format='%n %y' -- "$output"/checkpoints/*[1-9]*.h5 2>/dev/null; }
checkpoints_before=$(checkpoints)

say "job $SLURM_JOB_ID starts at $(date), after ${SLURM_RESTART_COUNT:-0} requeues"
# In the background, or the shell would put its traps off. Any signal but USR1 makes a launcher kill the ranks.
"${launch[@]}" "$halocline" run "${options[@]}" --output="$output" &
ranks=$!
told_to_end=false
trap 'kill -USR1 $ranks' USR1
trap 'told_to_end=true; kill -USR1 $ranks' TERM INT
# A signal cuts a wait short.
while kill -0 $ranks 2>/dev/null; do wait $ranks; done
trap '' USR1 TERM INT
wait $ranks
status=$?

end() {
  say "$1, so the job is not requeued"
  exit $status
}
requeue() {
  say "$1, so the job is requeued"
  # The controller may be busy.
  for pause in 2 8 0; do
    scontrol requeue "$job" && break
    sleep $pause
  done
  exit $status
}
stopped_by() { ((status == 75)) && grep -qE "\"stop_reason\": \"($1)\"" -- "$output/summary.json"; }

record=$(scontrol show job "$job")

((status != 0)) || end "the run is finished"
((status != 2 && status != 3)) || end "the case is at fault"
stopped_by 'STOP file|signal SIGINT' && end "the user has stopped the run"
if [[ $record =~ Restarts=([0-9]+) ]] && ((BASH_REMATCH[1] > ${SLURM_RESTART_COUNT:-0})); then
  say "Slurm has requeued the job"
  exit $status
fi
# Slurm takes a job that ends within its grace time for complete.
[[ $record =~ PreemptTime=[0-9] ]] && requeue "the job is preempted"
if [[ $record != *Reason=TimeLimit* ]]; then
  { $told_to_end || stopped_by 'signal SIGTERM' || [[ $record == *JobState=C* ]]; } && end "the job is cancelled"
fi
checkpoints | grep -qvxF -- "$checkpoints_before" || end "the run has made no progress"
((status == 75)) && requeue "its time is up"
requeue "the run has broken off after some progress"
