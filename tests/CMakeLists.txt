add_executable(flow_bench bench/flow_bench.cpp)
target_link_libraries(flow_bench PRIVATE halocline_solver CLI11::CLI11)
