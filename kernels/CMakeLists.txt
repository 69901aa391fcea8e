halocline_layer(
  kernels
  cpu/cosine.cpp
  cpu/cpu.cpp
  cpu/fft.cpp
  cpu/flow_double.cpp
  cpu/flow_single.cpp
  cpu/heat.cpp
  cpu/matmul.cpp
  cpu/network.cpp
  cpu/statistics.cpp
  cpu/tridiagonal.cpp
  cpu/uniform_steps.cpp)
target_link_libraries(
  halocline_kernels
  PUBLIC fmt::fmt OpenMP::OpenMP_CXX
  PRIVATE PkgConfig::FFTW PkgConfig::OpenBLAS)

if(HALOCLINE_CUDA)
  target_sources(
    halocline_kernels
    PRIVATE gpu/fft.cpp
            gpu/flow_double.cu
            gpu/flow_single.cu
            gpu/folded_matmul.cu
            gpu/gpu.cpp
            gpu/graphs.cu
            gpu/heat.cu
            gpu/inventory.cpp
            gpu/line_fft.cu
            gpu/matmul.cpp
            gpu/network.cu
            gpu/running_sum.cu
            gpu/statistics.cu
            gpu/tridiagonal.cu
            gpu/uniform_steps.cu)
  target_compile_definitions(halocline_kernels PUBLIC HALOCLINE_CUDA)
  # The static runtime looks for the driver only when it is first used.
  target_link_libraries(
    halocline_kernels
    PUBLIC CUDA::cudart_static
    PRIVATE CUDA::cublas CUDA::cufft)
else()
  target_sources(halocline_kernels PRIVATE cpu/inventory.cpp)
endif()
