# Everything that a build and the tools need, without root. Leave out the last group for a build without CUDA.
name: halocline
channels:
  - conda-forge
  - nodefaults
dependencies:
  # 16, or 15 with CUDA, whose nvcc accepts no later one.
  - gcc >=15
  - gxx >=15
  - cmake >=4.4
  - make
  - pkg-config
  - openmpi
  - hdf5 =*=mpi_openmpi_*
  - fftw
  - openblas =*=*openmp*
  - tomlplusplus
  - cli11
  - fmt
  - muparser
  - nlohmann_json
  - xxhash
  - libtiff >=4.5
  - gtest
  - gmock

  - python >=3.11
  - h5py
  - numpy
  - matplotlib-base >=3.6
  - pytest
  - xarray
  - h5netcdf

  - cuda-nvcc
  - cuda-cudart-static
  - cuda-nvtx-dev
  - libcublas-dev
  - libcufft-dev
  - nccl
