#!/usr/bin/env bash
# Installs what is missing, builds, and runs every test that this machine can. Arguments go to ctest.
set -euo pipefail
# shellcheck source=jobs/setup.sh
source "$(dirname "$0")/../jobs/setup.sh"

require_cmake
install_missing "${test_packages[@]}" "${tool_packages[@]}" python3-pytest python3-xarray python3-h5netcdf python3-venv
# Debian's VTK cannot read XDMF.
python_environment build/test-python --system-site-packages
"$root/build/test-python/bin/pip" install --quiet --no-compile --no-deps vtk
build build all -DHALOCLINE_TESTS=ON
run_tests build "$@"
