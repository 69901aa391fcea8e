set(oldest_gcc 16)
# nvcc accepts no GCC after 15, and a conda environment holds one GCC for both, even in a build for CPUs alone.
if(HALOCLINE_CUDA OR cuda_by_default)
  set(oldest_gcc 15)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS oldest_gcc)
  message(FATAL_ERROR "${CMAKE_CXX_COMPILER} is GCC ${CMAKE_CXX_COMPILER_VERSION}. Set CC and CXX to GCC 16, or use the "
                      "conda environment of environment.yml, and remove the build folder.")
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
