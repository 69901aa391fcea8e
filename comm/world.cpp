#include "comm/world.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>

namespace halocline {

void check_mpi(int status, const char* action) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  throw std::runtime_error(fmt::format("MPI could not {}: {}", action, text.data()));
}

MpiSession::MpiSession() {
  // This module of Open MPI 4 crashes on opening a path of 240 characters, and HDF5 has no use for it.
  setenv("OMPI_MCA_sharedfp", "^lockedfile", 0);
  int provided = 0;
  check_mpi(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided), "start");
  check_mpi(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN), "set its error handler");
}

MpiSession::~MpiSession() { MPI_Finalize(); }

void MpiSession::abort(int exit_status) {
  int started = 0;
  int ranks = 1;
  MPI_Initialized(&started);
  if (started != 0) MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (ranks > 1) MPI_Abort(MPI_COMM_WORLD, exit_status);
  std::_Exit(exit_status);
}

World::World(MPI_Comm communicator) : communicator_(communicator) {
  check_mpi(MPI_Comm_rank(communicator_, &rank_), "find this rank");
  check_mpi(MPI_Comm_size(communicator_, &size_), "count the ranks");
}

// Launchers disagree on their variables (under mpirun, SLURM_LOCALID is 0 everywhere), so MPI is asked.
std::vector<int> World::node_ranks() const {
  MPI_Comm node = MPI_COMM_NULL;
  check_mpi(MPI_Comm_split_type(communicator_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &node), "split by node");
  std::vector<int> ranks(World(node).size());
  check_mpi(MPI_Allgather(&rank_, 1, MPI_INT, ranks.data(), 1, MPI_INT, node), "list a node's ranks");
  check_mpi(MPI_Comm_free(&node), "free a communicator");
  return ranks;
}

void World::barrier() const { check_mpi(MPI_Barrier(communicator_), "wait for all ranks"); }

double World::max(double value) const {
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, communicator_), "find a maximum");
  return value;
}

std::vector<std::string> World::gather(const std::string& text) const {
  const int length = static_cast<int>(text.size());
  std::vector<int> lengths(size_);
  check_mpi(MPI_Allgather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, communicator_), "gather lengths");
  std::vector<int> starts(size_);
  std::exclusive_scan(lengths.begin(), lengths.end(), starts.begin(), 0);
  std::string joined(starts.back() + lengths.back(), '\0');
  check_mpi(MPI_Allgatherv(text.data(), length, MPI_CHAR, joined.data(), lengths.data(), starts.data(), MPI_CHAR,
                           communicator_),
            "gather text");
  std::vector<std::string> texts(size_);
  for (int rank = 0; rank < size_; ++rank) texts[rank] = joined.substr(starts[rank], lengths[rank]);
  return texts;
}

void World::broadcast_bytes(void* data, std::size_t bytes) const {
  constexpr std::size_t piece = std::size_t{1} << 30;  // MPI counts in int
  for (std::size_t start = 0; start < bytes; start += piece) {
    const int count = static_cast<int>(std::min(piece, bytes - start));
    check_mpi(MPI_Bcast(static_cast<char*>(data) + start, count, MPI_BYTE, 0, communicator_), "broadcast");
  }
}

void World::agree(const std::function<void()>& work) const {
  std::string fault;
  try {
    work();
  } catch (const BadInput& error) {
    fault = error.what();
  }
  for (const std::string& message : gather(fault)) {
    if (!message.empty()) throw BadInput(message);
  }
}

void World::on_root(const std::function<void()>& work) const {
  agree([&] {
    if (is_root()) work();
  });
}

}  // namespace halocline
