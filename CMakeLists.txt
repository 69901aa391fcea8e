cmake_minimum_required(VERSION 4.4)
# C is for finding HDF5.
project(Halocline VERSION 0.6.0 LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)

option(HALOCLINE_TESTS "Build the tests and the benchmark" OFF)
option(HALOCLINE_SANITIZE "Check addresses and undefined behaviour on the host" OFF)
option(HALOCLINE_WERROR "Treat compiler warnings as errors" OFF)

include(Cuda)
include(Cxx)
include(Dependencies)
include(Layers)

add_subdirectory(kernels)
add_subdirectory(comm)
add_subdirectory(solver)
if(HALOCLINE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

include(GNUInstallDirs)
install(TARGETS halocline)
install(DIRECTORY inputs DESTINATION ${CMAKE_INSTALL_DATADIR}/halocline)
add_subdirectory(jobs)
