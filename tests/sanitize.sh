#!/usr/bin/env bash
# Runs the GPU tests under compute-sanitizer. Needs a GPU, and the programs that tests/run.sh builds, or their folder.
set -euo pipefail
cd "$(dirname "$0")/.."
programs=${1:-build}
output=$(mktemp -d)
trap 'rm -rf "$output"' EXIT
# The libraries' kernels are not ours to check, nor is the daemon that MPI starts.
sanitizer=(compute-sanitizer --error-exitcode 1 --kernel-name kns=halocline --target-processes application-only)

# check TOOL FILTER [OPTION...]. It is slow, so the tests run side by side.
check() {
  local tool=$1 filter=$2 shards=8
  shift 2
  seq 0 $((shards - 1)) | xargs -P $shards -I {} env GTEST_TOTAL_SHARDS=$shards GTEST_SHARD_INDEX={} \
    "${sanitizer[@]}" --tool "$tool" "$@" "$programs/unit_tests" --gtest_brief=1 --gtest_filter="$filter"
}

"$programs/halocline" devices --device gpu

# Between them, these launch every kernel. The other tests repeat the same ones for hundreds of steps.
kernels='Transforms.*/gpu:MatmulTest.*/gpu:ProgramTest.*/gpu:ExchangeTest.*/gpu:DirectSolve.S*/gpu:ExactFlow.TwoD*/gpu'
kernels+=':DirectSolve.Planes*/gpu:ExactFlow.Dissipation*/gpu:HeatedFlow.EveryKernel*/gpu'
kernels+=':TransientConduction.Grouping*/gpu:Scan.Islands*/gpu'
kernels+=':Averages.Span*/gpu:Rotation.*/gpu'
kernels+=':SteadyConduction.EachFloating*/gpu:ProbeTest.*/gpu'
check memcheck "$kernels:DirectSolve.*/gpu:LargeField.Sweeps*/gpu"
check racecheck "$kernels"

for tool in memcheck racecheck; do
  # NCCL probes for features with calls that fail.
  mpirun -np 2 "${sanitizer[@]}" --tool $tool --report-api-errors no \
    "$programs/halocline" run inputs/channel.toml --device gpu --share-gpu --output "$output/$tool" \
    --set 'grid.cells=[37,41,43]' --set time.steps=2 --set time.implicit=z --set fluid.diffusivity=1 \
    --set statistics.start=0 --set statistics.every.steps=2 --set 'output.slices.mid.x=1' \
    --set 'boundary={x="periodic", y_min.velocity=[0,"1+z*t",0], y_max="outflow", z_max="outflow"}'
  mpirun -np 2 "${sanitizer[@]}" --tool $tool --report-api-errors no \
    "$programs/halocline" run inputs/tortuosity.toml --device gpu --share-gpu --output "$output/$tool-heat" \
    --set solver.tolerance=0.1
  # One rank would loop in a conditional node, where memcheck takes a kernel's own parameters for a stray address.
  mpirun -np 2 "${sanitizer[@]}" --tool $tool --report-api-errors no \
    "$programs/unit_tests" --gtest_brief=1 --gtest_filter='TransientConduction.EveryKernel*/gpu'
done
