halocline_layer(comm binding.cpp failure.cpp host_memory.cpp mpi_link.cpp placement.cpp world.cpp)
target_link_libraries(halocline_comm PUBLIC halocline_kernels MPI::MPI_CXX)

if(HALOCLINE_CUDA)
  target_sources(halocline_comm PRIVATE nccl_link.cpp)
  target_link_libraries(halocline_comm PUBLIC NCCL::NCCL)
endif()
