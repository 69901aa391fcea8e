# CUDA is used wherever nvcc is found, unless HALOCLINE_CUDA says otherwise. An nvcc that does not work is an error,
# or a GPU machine would get a build for its CPUs unnoticed.
find_program(nvcc nvcc HINTS ENV CUDA_PATH PATH_SUFFIXES bin NO_CMAKE_SYSTEM_PATH NO_CACHE)
set(cuda_by_default OFF)
if(nvcc OR CMAKE_CUDA_COMPILER OR DEFINED ENV{CUDACXX})
  set(cuda_by_default ON)
endif()
option(HALOCLINE_CUDA "Build the GPU back end" ${cuda_by_default})
message(STATUS "Halocline's GPU back end (HALOCLINE_CUDA): ${HALOCLINE_CUDA}")

if(HALOCLINE_CUDA)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    # The last entry includes PTX, which later cards compile at start.
    set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90 CACHE STRING "GPU architectures, 75 or later")
  endif()
  # The check does not see a host compiler that is given on the command line.
  if(NOT CMAKE_CUDA_HOST_COMPILER)
    include(CheckLanguage)
    check_language(CUDA)
    if(NOT CMAKE_CUDA_COMPILER)
      unset(CMAKE_CUDA_COMPILER CACHE)
      message(FATAL_ERROR "nvcc is missing or cannot compile. It accepts no GCC after 15: name an older one for it, as in "
                          "CUDAHOSTCXX=g++-12. Or build for CPUs alone with -DHALOCLINE_CUDA=OFF.")
    endif()
  endif()
  enable_language(CUDA)
  # The folder of nvcc's older GCC would bring its libstdc++ into the link.
  list(FILTER CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES EXCLUDE REGEX /gcc/)
  # C++23 would need CUDA 13.3.
  set(CMAKE_CUDA_STANDARD 20)
  set(CMAKE_CUDA_EXTENSIONS OFF)
  find_package(CUDAToolkit 12 REQUIRED)
  find_package(NCCL REQUIRED)
endif()
