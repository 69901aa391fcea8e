#!/usr/bin/env bash
# Submits a job array with one run for each value of a key. Each takes one GPU, has its own output folder, and is
# requeued by itself:
#
#   jobs/sweep.sh inputs/heated_cavity.toml constants.Ra 1e4 1e5 1e6 [-- Slurm's options]
set -euo pipefail
arguments=()
while (($# > 0)) && [[ $1 != -- ]]; do
  arguments+=("$1")
  shift
done
if ((${#arguments[@]} < 3)); then
  echo "usage: $0 CASE.toml KEY VALUE... [-- Slurm's options]" >&2
  exit 2
fi
exec sbatch --array="0-$((${#arguments[@]} - 3))" --ntasks-per-node=1 --gpus-per-node=1 "${@:2}" \
  "$(dirname "$0")/run.sbatch" "${arguments[0]}" --sweep "${arguments[@]:1}"
