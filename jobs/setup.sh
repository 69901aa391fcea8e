# shellcheck shell=bash
# The set-up that local.sh, the tests and CI share. Source it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

solver_packages=(
  g++ make pkg-config libopenmpi-dev openmpi-bin libhdf5-openmpi-dev libfftw3-dev libopenblas-openmp-dev liblapacke-dev
  libtomlplusplus-dev libcli11-dev libfmt-dev libmuparser-dev nlohmann-json3-dev libxxhash-dev libtiff-dev
)
# shellcheck disable=SC2034 # used by the scripts that source this one
test_packages=("${solver_packages[@]}" libgtest-dev libgmock-dev)
# shellcheck disable=SC2034
tool_packages=(python3 python3-h5py python3-matplotlib)

in_conda_environment() { [[ -x ${CONDA_PREFIX:-/nonexistent}/bin/h5pcc ]]; }

# Comes before anything is installed. CMake judges the compiler.
require_cmake() {
  [[ $(cmake --version 2>/dev/null) =~ ([0-9]+)\.([0-9]+) ]] && ((100 * BASH_REMATCH[1] + BASH_REMATCH[2] >= 404)) && return
  cat >&2 <<END
Halocline needs CMake 4.4 and GCC 16, and there is no such CMake on the path. Put both there, or get them and every
library from conda-forge, without root, and then try again:
  conda env create -f $root/environment.yml && conda activate halocline
Miniforge provides conda. docs/getting-started.md has the details.
END
  return 1
}

# Installs those of the Debian packages given that are missing. Without root, it prints the command and fails.
# In an active conda environment, or on another distribution, CMake reports what is missing instead.
install_missing() {
  if in_conda_environment || ! command -v dpkg-query >/dev/null; then return; fi
  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)); then
    echo "Some packages are missing. Install them, then try again:" >&2
    echo "  sudo apt-get update && sudo apt-get install --no-install-recommends ${missing[*]}" >&2
    return 1
  fi
  echo "Installing ${missing[*]}"
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# python_environment FOLDER [OPTION_OF_VENV] makes a virtual environment, unless it is there.
python_environment() {
  local python=python3
  # Debian's packages serve Debian's Python, which another may hide on the path.
  if ! in_conda_environment && command -v dpkg-query >/dev/null; then python=/usr/bin/python3; fi
  [[ -x $root/$1/bin/pip ]] || "$python" -m venv "${@:2}" "$root/$1"
}

# build FOLDER TARGET [CMAKE_OPTION...]. Further options may come in CMAKE_ARGS.
build() {
  local folder=$root/$1 target=$2 options
  shift 2
  read -ra options <<<"${CMAKE_ARGS:-}"
  # Compiling for this machine's GPU alone is quicker.
  if [[ ! -e $folder/CMakeCache.txt && -z ${CUDAARCHS:-} ]] && nvidia-smi -L >/dev/null 2>&1; then
    options=(-DCMAKE_CUDA_ARCHITECTURES=native "${options[@]}")
  fi
  cmake -S "$root" -B "$folder" --log-level=NOTICE "${options[@]}" "$@"
  cmake --build "$folder" --target "$target" --parallel "$(nproc)"
}

# run_tests FOLDER [CTEST_OPTION...]
run_tests() {
  # Tests start more ranks than there are cores, perhaps as root, and keep their traffic on this machine.
  export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  export OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_odls_base_sigkill_timeout=0
  export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo NCCL_SOCKET_IFNAME=lo
  ctest --test-dir "$root/$1" --output-on-failure --no-tests=error "${@:2}"
}
