# CUDA is used wherever nvcc is found, unless HALOCLINE_CUDA says otherwise.
include(CheckLanguage)
set(cuda_by_default OFF)
if(NOT DEFINED HALOCLINE_CUDA)
  check_language(CUDA)
  if(CMAKE_CUDA_COMPILER)
    set(cuda_by_default ON)
  endif()
endif()
option(HALOCLINE_CUDA "Build the GPU back end" ${cuda_by_default})
message(STATUS "Halocline's GPU back end (HALOCLINE_CUDA): ${HALOCLINE_CUDA}")

if(HALOCLINE_CUDA)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    # The last entry includes PTX, which later cards compile at start.
    set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90 CACHE STRING "GPU architectures, 75 or later")
  endif()
  enable_language(CUDA)
  set(CMAKE_CUDA_STANDARD 20)
  set(CMAKE_CUDA_EXTENSIONS OFF)
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20) # unknown to the CMake 3.25.1 of Debian 12
  find_package(CUDAToolkit 12 REQUIRED)
  find_package(NCCL REQUIRED)
endif()
