// Preloaded, it does to a process what an OpenCL driver does that MPI loads while it looks at the hardware: it takes
// over the signals. One then comes at the worst moment.
#include <mpi.h>
#include <unistd.h>

#include <csignal>

int MPI_Init_thread(int* argc, char*** argv, int required, int* provided) {
  std::signal(SIGUSR1, [](int /*number*/) {});
  kill(getpid(), SIGUSR1);
  return PMPI_Init_thread(argc, argv, required, provided);
}
