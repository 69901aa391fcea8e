set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
find_package(OpenMP REQUIRED COMPONENTS CXX)

set(HDF5_PREFER_PARALLEL ON)
find_package(HDF5 1.10.7 REQUIRED COMPONENTS C HL)
if(NOT HDF5_IS_PARALLEL)
  message(FATAL_ERROR "The HDF5 in ${HDF5_C_INCLUDE_DIRS} is serial. Install one built with MPI (libhdf5-openmpi-dev on "
                      "Debian), load its module or set HDF5_ROOT to it, and remove the build folder.")
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(FFTW REQUIRED IMPORTED_TARGET fftw3 fftw3f)
pkg_check_modules(OpenBLAS REQUIRED IMPORTED_TARGET openblas)
pkg_check_modules(xxHash REQUIRED IMPORTED_TARGET libxxhash>=0.8)
# Most builds of OpenBLAS hold LAPACKE. Debian's has it as a library of its own.
pkg_search_module(LAPACKE REQUIRED IMPORTED_TARGET lapacke openblas)

find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(muparser REQUIRED)
find_package(nlohmann_json REQUIRED)
# 4.5 has error handlers for each open file, which threads need.
find_package(TIFF 4.5 REQUIRED)
find_package(tomlplusplus REQUIRED)
