halocline_layer(kernels cpu/cpu.cpp cpu/fft.cpp cpu/flow.cpp cpu/matmul.cpp cpu/tridiagonal.cpp)
target_link_libraries(
  halocline_kernels
  PUBLIC fmt::fmt OpenMP::OpenMP_CXX
  PRIVATE PkgConfig::FFTW PkgConfig::OpenBLAS)

if(HALOCLINE_CUDA)
  target_sources(halocline_kernels PRIVATE gpu/fft.cpp gpu/flow.cu gpu/gpu.cpp gpu/inventory.cpp gpu/matmul.cu
                                           gpu/tridiagonal.cu)
  target_compile_definitions(halocline_kernels PUBLIC HALOCLINE_CUDA)
  # The static runtime looks for the driver only when it is first used.
  target_link_libraries(
    halocline_kernels
    PUBLIC CUDA::cudart_static
    PRIVATE CUDA::cufft)
else()
  target_sources(halocline_kernels PRIVATE cpu/inventory.cpp)
endif()
