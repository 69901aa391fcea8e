#!/usr/bin/env bash
# Fuzzes the case reader, starting from the examples. Arguments go to libFuzzer, such as -max_total_time=600.
set -euo pipefail
# shellcheck source=jobs/setup.sh
source "$(dirname "$0")/../jobs/setup.sh"

install_missing "${test_packages[@]}" clang-22 libclang-rt-22-dev libomp-22-dev
build build-fuzz case_fuzzer -DCMAKE_CXX_COMPILER=clang++-22 -DHALOCLINE_CUDA=OFF -DHALOCLINE_TESTS=ON \
  -DHALOCLINE_SANITIZE=ON
cd "$root/build-fuzz"
mkdir -p corpus
./case_fuzzer -dict="$root/tests/fuzz/case.dict" -timeout=120 "$@" corpus "$root/inputs"
