#!/usr/bin/env bash
# Installs what is missing, builds, and runs every test that this machine can. Arguments go to ctest.
set -euo pipefail
# shellcheck source=jobs/setup.sh
source "$(dirname "$0")/../jobs/setup.sh"

install_missing "${solver_packages[@]}" libgtest-dev libgmock-dev
build build all -DHALOCLINE_TESTS=ON

# Tests start more ranks than there are cores, perhaps as root, and keep their traffic on this machine.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
export OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_odls_base_sigkill_timeout=0
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo NCCL_SOCKET_IFNAME=lo
ctest --test-dir "$root/build" --output-on-failure --no-tests=error "$@"
