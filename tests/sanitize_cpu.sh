#!/usr/bin/env bash
# Runs the unit tests under the address and undefined-behaviour sanitizers, in a build without CUDA.
set -euo pipefail
# shellcheck source=jobs/setup.sh
source "$(dirname "$0")/../jobs/setup.sh"

install_missing "${test_packages[@]}"
build build-cpu unit_tests -DHALOCLINE_CUDA=OFF -DHALOCLINE_TESTS=ON -DHALOCLINE_SANITIZE=ON
# Open MPI leaks from modules that it has unloaded by the end, so they cannot be told from ours.
export ASAN_OPTIONS=detect_leaks=0 UBSAN_OPTIONS=print_stacktrace=1
# The long studies, and a second rank count, would take twenty minutes to repeat what the other tests do.
long='InSpace|VelocityInTime|ManufacturedSolutions|Convergence.Stretched(InY|InZ|To)|HeatedCavity|StrongVortex'
OMP_WAIT_POLICY=passive run_tests build-cpu --parallel "$(nproc)" --label-regex unit \
  --exclude-regex "$long|On3Ranks|/gpu" "$@"
