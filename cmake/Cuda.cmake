# CUDA is used wherever nvcc is found, unless HALOCLINE_CUDA says otherwise. An nvcc that does not work is an error,
# or a GPU machine would get a build for its CPUs unnoticed.
find_program(nvcc nvcc HINTS ENV CUDA_PATH PATH_SUFFIXES bin NO_CMAKE_SYSTEM_PATH NO_CACHE)
set(cuda_by_default OFF)
if(nvcc OR CMAKE_CUDA_COMPILER OR DEFINED ENV{CUDACXX})
  set(cuda_by_default ON)
endif()
option(HALOCLINE_CUDA "Build the GPU back end" ${cuda_by_default})
message(STATUS "Halocline's GPU back end (HALOCLINE_CUDA): ${HALOCLINE_CUDA}")

function(refuse_old_architectures)
  foreach(architecture ${ARGN})
    if(architecture MATCHES "^[0-9]+" AND CMAKE_MATCH_0 LESS 75)
      message(FATAL_ERROR "GPU architecture ${CMAKE_MATCH_0} is too old: Halocline needs compute capability 7.5 or later. "
                          "Set -DCMAKE_CUDA_ARCHITECTURES to 75 or more, or build for CPUs alone with -DHALOCLINE_CUDA=OFF.")
    endif()
  endforeach()
endfunction()

if(HALOCLINE_CUDA)
  set(architectures "$ENV{CUDAARCHS}")
  if(NOT architectures)
    # The last entry includes PTX, which later cards compile at start.
    set(architectures 75-real 80-real 90)
  endif()
  set(CMAKE_CUDA_ARCHITECTURES "${architectures}" CACHE STRING "GPU architectures, 75 or later")
  # Before nvcc fails on them in its own words.
  refuse_old_architectures(${CMAKE_CUDA_ARCHITECTURES})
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

  # Only now is it known what native, all and all-major stand for.
  set(architectures ${CMAKE_CUDA_ARCHITECTURES})
  if(architectures MATCHES "^(native|all|all-major)$")
    string(TOUPPER ${architectures} word)
    string(REPLACE - _ word ${word})
    set(architectures ${CMAKE_CUDA_ARCHITECTURES_${word}})
  endif()
  if(NOT architectures MATCHES "^[0-9]")
    message(FATAL_ERROR "CMAKE_CUDA_ARCHITECTURES=${CMAKE_CUDA_ARCHITECTURES} gives no GPU here. If there is one, update "
                        "its driver. Or name the architecture, as in -DCMAKE_CUDA_ARCHITECTURES=90.")
  endif()
  refuse_old_architectures(${architectures})
  list(JOIN architectures [[", "]] architectures)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/include/kernels/gpu_architectures.hpp
       CONTENT "#define HALOCLINE_GPU_ARCHITECTURES \"@architectures@\"\n")

  # The folder of nvcc's older GCC would bring its libstdc++ into the link.
  list(FILTER CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES EXCLUDE REGEX /gcc/)
  # C++23 would need CUDA 13.3.
  set(CMAKE_CUDA_STANDARD 20)
  set(CMAKE_CUDA_EXTENSIONS OFF)
  find_package(CUDAToolkit 12 REQUIRED)
  find_package(NCCL REQUIRED)
endif()
