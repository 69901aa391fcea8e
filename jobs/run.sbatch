#!/usr/bin/env bash
# Runs a case with one rank for each GPU:
#
#   sbatch [Slurm's options] jobs/run.sbatch CASE.toml [options of halocline run]
#
# The same command resumes from the newest checkpoint. Keep --ntasks-per-node equal to --gpus-per-node.
#SBATCH --job-name=halocline
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=2
#SBATCH --time=04:00:00
#SBATCH --output=halocline-%j.log
#SBATCH --open-mode=append
set -euo pipefail

# Load your site's modules here.

if (($# == 0)); then
  echo "usage: sbatch run.sbatch CASE.toml [options of halocline run]" >&2
  exit 2
fi
# Slurm runs a copy of this script, so the program cannot be found from its path.
halocline=${HALOCLINE:-$(command -v halocline || echo "$SLURM_SUBMIT_DIR/build/halocline")}

# Every rank sees all GPUs of its node and takes its own. Hiding the others can turn off NVLink.
exec srun --mpi=pmix --gpu-bind=none --cpus-per-task="$SLURM_CPUS_PER_TASK" "$halocline" run "$@"
