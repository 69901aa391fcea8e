#include "comm/nccl_link.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "comm/ticker.hpp"

namespace halocline {
namespace {

void check_nccl(ncclResult_t status, const char* action) {
  if (status != ncclSuccess) {
    throw std::runtime_error(
        fmt::format("NCCL could not {}: {}. {}", action, ncclGetErrorString(status), ncclGetLastError(nullptr)));
  }
}

/// NCCL refuses two ranks on one GPU unless it takes them for two hosts, which then talk through sockets.
void pose_as_own_host(const World& world) {
  setenv("NCCL_HOSTID", fmt::format("halocline-rank-{}", world.rank()).c_str(), 1);
  if (std::ssize(world.node_ranks()) == world.size()) {
    setenv("NCCL_SOCKET_IFNAME", "lo", 0);
    setenv("NCCL_NET", "Socket", 0);
  }
}

}  // namespace

Link<Gpu>::Link(Gpu& gpu, const World& world, bool shared_gpus) : gpu_(gpu), world_(world) {
  if (world.size() == 1) return;
  int lowest = 0;
  int highest = 0;
  check(cudaDeviceGetStreamPriorityRange(&lowest, &highest), "read the stream priorities");
  check(cudaStreamCreateWithPriority(stream_.receiver(), cudaStreamNonBlocking, highest), "create a stream");
  check(cudaEventCreateWithFlags(event_.receiver(), cudaEventDisableTiming), "create an event");

  if (shared_gpus) pose_as_own_host(world);
  std::vector<ncclUniqueId> id(1);
  const World ranks(world.communicator());  // the real ones, even under World::posing_as
  if (ranks.is_root()) check_nccl(ncclGetUniqueId(id.data()), "make an id");
  ranks.broadcast(id);
  check_nccl(ncclCommInitRank(communicator_.receiver(), ranks.size(), id.front(), ranks.rank()), "connect the ranks");
  // After such an error the stream never finishes, so no call of the rank's own thread would return to report it.
  error_poller_ = every(0.2, [this] {
    ncclResult_t state = ncclSuccess;
    check_nccl(ncclCommGetAsyncError(communicator_.get(), &state), "report its state");
    if (state != ncclInProgress) check_nccl(state, "reach another rank");
  });
}

void Link<Gpu>::start(const Exchange& exchange) {
  if (exchange.sends.empty() && exchange.receives.empty()) return;
  follow_kernels();
  check_nccl(ncclGroupStart(), "begin an exchange");
  for (const auto& [values, peer] : exchange.sends) {
    check_nccl(ncclSend(values.data(), values.size(), ncclUint32, peer, communicator_.get(), stream_.get()), "send");
  }
  for (const auto& [values, peer] : exchange.receives) {
    check_nccl(ncclRecv(values.data(), values.size(), ncclUint32, peer, communicator_.get(), stream_.get()), "receive");
  }
  check_nccl(ncclGroupEnd(), "queue an exchange");
}

void Link<Gpu>::start_gather(std::span<const Word> mine, Word* all) {
  follow_kernels();
  check_nccl(ncclAllGather(mine.data(), all, mine.size(), ncclUint32, communicator_.get(), stream_.get()), "gather");
}

void Link<Gpu>::finish(const char* phase) {
  if (world_.size() == 1) return;
  in_phase(gpu_, phase, [&] {
    if (std::exchange(in_flight_, false)) order(stream_.get(), gpu_.stream());
  });
}

void Link<Gpu>::follow_kernels() {
  order(gpu_.stream(), stream_.get());
  in_flight_ = true;
}

void Link<Gpu>::order(cudaStream_t first, cudaStream_t then) {
  check(cudaEventRecord(event_.get(), first), "record an event");
  check(cudaStreamWaitEvent(then, event_.get()), "join two streams");
}

}  // namespace halocline
