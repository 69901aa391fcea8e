#!/usr/bin/env bash
# Installs what is missing, builds, and runs every test that this machine can. Arguments go to ctest.
set -euo pipefail
# shellcheck source=jobs/setup.sh
source "$(dirname "$0")/../jobs/setup.sh"

install_missing "${test_packages[@]}"
build build all -DHALOCLINE_TESTS=ON
run_tests build "$@"
