#include "comm/world.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>
#include <numeric>

namespace halocline {
namespace {

MPI_Comm duplicate(MPI_Comm communicator) {
  MPI_Comm copy = MPI_COMM_NULL;
  check_mpi(MPI_Comm_dup(communicator, &copy), "copy a communicator");
  return copy;
}

}  // namespace

void check_mpi(int status, const char* action) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  throw std::runtime_error(fmt::format("MPI could not {}: {}", action, text.data()));
}

std::string host_name() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

MpiSession::MpiSession() {
  // This module of Open MPI 4 crashes on opening a path of 240 characters, and HDF5 has no use for it.
  setenv("OMPI_MCA_sharedfp", "^lockedfile", 0);
  // Started without a launcher, Open MPI would spend a fifth of a second looking for networks.
  if (std::getenv("PMIX_RANK") == nullptr && std::getenv("PMI_RANK") == nullptr) setenv("OMPI_MCA_pml", "ob1", 0);
  int provided = 0;
  check_mpi(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &provided), "start");
  check_mpi(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN), "set its error handler");
}

MpiSession::~MpiSession() { MPI_Finalize(); }

bool MpiSession::is_threaded() {
  int provided = 0;
  check_mpi(MPI_Query_thread(&provided), "say how it takes threads");
  return provided == MPI_THREAD_MULTIPLE;
}

World::World(MPI_Comm communicator) : communicator_(communicator) {
  check_mpi(MPI_Comm_rank(communicator_, &rank_), "find this rank");
  check_mpi(MPI_Comm_size(communicator_, &size_), "count the ranks");
}

World World::posing_as(int rank, int size) {
  World lone(MPI_COMM_SELF);
  lone.rank_ = rank;
  lone.size_ = size;
  return lone;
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

void World::max(std::span<double> values) const {
  check_mpi(
      MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE, MPI_MAX, communicator_),
      "find a maximum");
}

double World::max(double value) const {
  max({&value, 1});
  return value;
}

void World::sum(std::span<double> values) const {
  const auto count = static_cast<int>(values.size());
  std::vector<double> all(values.size() * size_);
  check_mpi(MPI_Allgather(values.data(), count, MPI_DOUBLE, all.data(), count, MPI_DOUBLE, communicator_), "gather");
  std::ranges::fill(values, 0);
  for (std::size_t n = 0; n < all.size(); ++n) values[n % values.size()] += all[n];
}

void World::sum_in_any_order(std::span<double> values) const {
  check_mpi(
      MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE, MPI_SUM, communicator_),
      "find a sum");
}

std::vector<std::int64_t> World::gather(std::int64_t value) const {
  std::vector<std::int64_t> all(size_);
  check_mpi(MPI_Allgather(&value, 1, MPI_INT64_T, all.data(), 1, MPI_INT64_T, communicator_), "gather");
  return all;
}

std::uint64_t World::sum(std::uint64_t value) const {
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_UINT64_T, MPI_SUM, communicator_), "find a sum");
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

void World::on_root(const std::function<void()>& work) const {
  agree([&] {
    if (is_root()) work();
  });
}

SecondWorld::SecondWorld(const World& world) : World(duplicate(world.communicator())) {}

SecondWorld::~SecondWorld() {
  MPI_Comm own = communicator();
  MPI_Comm_free(&own);
}

}  // namespace halocline
