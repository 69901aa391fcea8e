#!/usr/bin/env bash
# Runs the GPU tests under compute-sanitizer. Needs a GPU, and the programs that tests/run.sh builds, or their folder.
set -euo pipefail
cd "$(dirname "$0")/.."
programs=${1:-build}
output=$(mktemp -d)
trap 'rm -rf "$output"' EXIT

"$programs/halocline" devices --device gpu
# Racecheck would take hours on the large grids, whose kernels the small tests run too.
declare -A tests=([memcheck]='*/gpu' [racecheck]='*/gpu-LargeField.*:Convergence.Stretched*')
for tool in memcheck racecheck; do
  sanitizer=(compute-sanitizer --tool "$tool" --error-exitcode 1)
  "${sanitizer[@]}" "$programs/unit_tests" --gtest_brief=1 --gtest_filter="${tests[$tool]}"
  # NCCL probes for features with calls that fail, and its kernels are not ours to check.
  mpirun -np 2 "${sanitizer[@]}" --report-api-errors no --kernel-name-exclude kns=nccl "$programs/halocline" run \
    inputs/channel.toml --device gpu --share-gpu --output "$output/$tool" \
    --set 'grid.cells=[37,41,43]' --set time.steps=2
done
