#include "comm/mpi_link.hpp"

#include <climits>

#include "kernels/cpu/cpu.hpp"

namespace halocline {
namespace {

int count_of(std::span<const Word> values) {
  if (values.size() > INT_MAX) throw std::runtime_error("a message has more values than MPI can count");
  return static_cast<int>(values.size());
}

}  // namespace

void Link<Cpu>::start(const Exchange& exchange) {
  constexpr int tag = 0;
  for (const auto& [values, peer] : exchange.receives) {
    check_mpi(MPI_Irecv(values.data(), count_of(values), MPI_UINT32_T, peer, tag, world_.communicator(),
                        &requests_.emplace_back()),
              "start a receive");
  }
  for (const auto& [values, peer] : exchange.sends) {
    check_mpi(MPI_Isend(values.data(), count_of(values), MPI_UINT32_T, peer, tag, world_.communicator(),
                        &requests_.emplace_back()),
              "start a send");
  }
}

void Link<Cpu>::start_gather(std::span<const Word> mine, Word* all) {
  check_mpi(MPI_Iallgather(mine.data(), count_of(mine), MPI_UINT32_T, all, count_of(mine), MPI_UINT32_T,
                           world_.communicator(), &requests_.emplace_back()),
            "start a gather");
}

void Link<Cpu>::finish(const char* phase) {
  if (world_.size() == 1 && requests_.empty()) return;
  in_phase(cpu_, phase, [&] {
    check_mpi(MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE),
              "finish an exchange");
  });
  requests_.clear();
}

}  // namespace halocline
