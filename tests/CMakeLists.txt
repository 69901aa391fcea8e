find_package(GTest REQUIRED)
include(GoogleTest)

function(halocline_tests label)
  set(name ${label}_tests)
  add_executable(${name} ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE halocline_solver GTest::gmock)
  # Optimising the tests themselves would only slow the build.
  target_compile_options(${name} PRIVATE -O1)
  gtest_discover_tests(${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       NO_PRETTY_VALUES PROPERTIES TIMEOUT 900 LABELS ${label})
endfunction()

# These start MPI themselves.
halocline_tests(
  unit
  comm/binding_test.cpp
  comm/exchange_test.cpp
  comm/host_memory_test.cpp
  kernels/clock_test.cpp
  kernels/large_field_test.cpp
  kernels/matmul_test.cpp
  kernels/program_test.cpp
  kernels/transform_test.cpp
  solver/case_test.cpp
  solver/checkpoint_test.cpp
  solver/flow_test.cpp
  solver/heat_case_test.cpp
  solver/heated_flow_test.cpp
  solver/hdf5_test.cpp
  solver/hdf5_image_test.cpp
  solver/npy_image_test.cpp
  solver/tiff_image_test.cpp
  solver/direct_solver_test.cpp
  solver/open_flow_test.cpp
  solver/probe_test.cpp
  solver/rotation_test.cpp
  solver/scan_test.cpp
  solver/schedule_test.cpp
  solver/statistics_test.cpp
  solver/steady_heat_test.cpp
  solver/time_step_test.cpp
  solver/transient_heat_test.cpp
  support/model_test.cpp
  support/unit_main.cpp
  validation/convergence_test.cpp
  validation/laminar_test.cpp
  validation/manufactured_test.cpp)
target_link_libraries(unit_tests PRIVATE TIFF::TIFF)
foreach(ranks 2 3)
  add_test(NAME UnitTestsOn${ranks}Ranks/cpu COMMAND mpirun -np ${ranks} $<TARGET_FILE:unit_tests>
                                                     --gtest_filter=Averages.*/cpu:Rotation.*/cpu:ExchangeTest.*/cpu:DirectSolve.*/cpu:ExactFlow.*/cpu:HeatedFlow.S*/cpu:OpenFlow.Net*/cpu:OpenFlow.Force*/cpu:ProbeTest.*/cpu:Scan.*/cpu:SteadyConduction.*/cpu:TransientConduction.*/cpu)
  add_test(NAME UnitTestsOn${ranks}Ranks/gpu COMMAND mpirun -np ${ranks} $<TARGET_FILE:unit_tests>
                                                     --gtest_filter=Averages.Span*/gpu:ExchangeTest.*/gpu:DirectSolve.Slabs*/gpu:DirectSolve.Planes*/gpu)
  set_tests_properties(UnitTestsOn${ranks}Ranks/cpu UnitTestsOn${ranks}Ranks/gpu
                       PROPERTIES TIMEOUT 900 LABELS unit WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  # A skip outranks a failure, so it is reported only where all tests skip or none.
  set_tests_properties(UnitTestsOn${ranks}Ranks/gpu PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED")
endforeach()

# These start the halocline command, which a process that has started MPI may not.
halocline_tests(
  command
  command/heat_test.cpp
  command/input_test.cpp
  command/interpolation_test.cpp
  command/property_test.cpp
  command/restart_test.cpp
  command/resume_test.cpp
  command/run_test.cpp
  command/slice_test.cpp
  command/slurm_test.cpp
  command/statistics_test.cpp
  command/stopping_test.cpp
  command/survival_test.cpp
  support/command_test.cpp
  validation/published_test.cpp
  validation/ranks_test.cpp)
target_link_libraries(command_tests PRIVATE GTest::gmock_main nlohmann_json::nlohmann_json)
add_library(rival_handlers MODULE support/rival_handlers.cpp)
target_link_libraries(rival_handlers PRIVATE MPI::MPI_CXX)
set_target_properties(rival_handlers PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(command_tests halocline rival_handlers)

if(HALOCLINE_SANITIZE AND CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  # The reader is compiled again, with the counters that guide the fuzzer.
  get_target_property(reader halocline_solver SOURCES)
  list(FILTER reader INCLUDE REGEX "^case/|^grid/grid")
  list(TRANSFORM reader PREPEND ${PROJECT_SOURCE_DIR}/solver/)
  add_executable(case_fuzzer fuzz/case_fuzzer.cpp ${reader})
  target_include_directories(case_fuzzer PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(case_fuzzer PRIVATE -fsanitize=fuzzer)
  target_link_libraries(case_fuzzer PRIVATE -fsanitize=fuzzer halocline_options fmt::fmt MPI::MPI_CXX muparser::muparser
                                            tomlplusplus::tomlplusplus)
endif()

add_subdirectory(tools)

foreach(program flow_bench heat_bench make_porous)
  add_executable(${program} bench/${program}.cpp)
  target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${program} PRIVATE halocline_solver CLI11::CLI11)
endforeach()
if(HALOCLINE_CUDA)
  add_executable(matmul_bench bench/matmul_bench.cpp)
  target_link_libraries(matmul_bench PRIVATE halocline_kernels CLI11::CLI11)
  target_include_directories(matmul_bench PRIVATE ${PROJECT_SOURCE_DIR})
  add_executable(scaling_bench bench/scaling_bench.cpp bench/link_kernels.cu)
  target_link_libraries(scaling_bench PRIVATE halocline_solver CLI11::CLI11)
  target_include_directories(scaling_bench PRIVATE ${PROJECT_SOURCE_DIR})
endif()
