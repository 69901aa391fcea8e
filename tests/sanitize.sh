#!/usr/bin/env bash
# Runs the GPU tests under compute-sanitizer. Needs a GPU, and the programs that tests/run.sh builds, or their folder.
set -euo pipefail
cd "$(dirname "$0")/.."
programs=${1:-build}
output=$(mktemp -d)
trap 'rm -rf "$output"' EXIT
sanitizer=(compute-sanitizer --error-exitcode 1)
unit_tests=("$programs/unit_tests" --gtest_brief=1)

# racecheck FILTER [OPTION...]. It is slow, so the tests run side by side.
racecheck() {
  local filter=$1 shards=8
  shift
  seq 0 $((shards - 1)) | xargs -P $shards -I {} env GTEST_TOTAL_SHARDS=$shards GTEST_SHARD_INDEX={} \
    "${sanitizer[@]}" --tool racecheck "$@" "${unit_tests[@]}" --gtest_filter="$filter"
}

"$programs/halocline" devices --device gpu
"${sanitizer[@]}" --tool memcheck "${unit_tests[@]}" --gtest_filter='*/gpu'

# These repeat the same kernels for hundreds of steps, so only their first launches are checked.
long='Convergence.*/gpu:ExactFlow.Held*/gpu:ExactFlow.Inviscid*/gpu:ExactFlow.Adaptive*/gpu:ExactFlow.Couette*/gpu'
racecheck "*/gpu-LargeField.*:$long"
racecheck "$long" --launch-count 150

for tool in memcheck racecheck; do
  # NCCL probes for features with calls that fail, and its kernels are not ours to check.
  mpirun -np 2 "${sanitizer[@]}" --tool $tool --report-api-errors no --kernel-name-exclude kns=nccl \
    "$programs/halocline" run inputs/channel.toml --device gpu --share-gpu --output "$output/$tool" \
    --set 'grid.cells=[37,41,43]' --set time.steps=2
done
