#include "comm/placement.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <omp.h>
#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <set>
#include <sstream>

#include "comm/host_memory.hpp"

namespace halocline {
namespace {

/// The logical CPUs that this rank may run on.
struct Cpus {
  cpu_set_t mine{};
  cpu_set_t of_node{};  // that any of its ranks may
  int rivals = 0;       // the ranks that have the same, this one included

  Cpus(const World& world, const std::vector<int>& node) {
    sched_getaffinity(0, sizeof mine, &mine);
    const std::vector<std::string> masks = world.gather(std::string(reinterpret_cast<const char*>(&mine), sizeof mine));
    for (const int rank : node) {
      cpu_set_t other{};
      masks[rank].copy(reinterpret_cast<char*>(&other), sizeof other);
      CPU_OR(&of_node, &of_node, &other);
      rivals += CPU_EQUAL(&other, &mine) ? 1 : 0;
    }
  }

  /// This rank's share of them. OpenMP alone would give all of them to every rank.
  int default_threads() const {
    if (std::getenv("OMP_NUM_THREADS") != nullptr) return omp_get_max_threads();
    return std::max(1, omp_get_num_procs() / rivals);
  }

  /// Whether the node's ranks, with so many busy threads each, cannot all have cores of their own.
  bool are_shared(int ranks, int threads) const {
    std::set<std::string> cores;  // each by its hardware threads
    for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
      if (!CPU_ISSET(cpu, &of_node)) continue;
      std::string siblings = std::to_string(cpu);
      std::ifstream(fmt::format("/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list", cpu)) >> siblings;
      cores.insert(siblings);
    }
    return ranks > std::ssize(cores) || ranks * threads > CPU_COUNT(&of_node) || rivals > CPU_COUNT(&mine);
  }
};

std::vector<RankGpus> gather_views(const World& world, const RankGpus& mine) {
  const auto hosts = world.gather(mine.host);
  const auto local_ranks = world.gather(std::to_string(mine.local_rank));
  const auto uuids = world.gather(fmt::format("{}", fmt::join(mine.uuids, " ")));
  const auto reasons = world.gather(mine.why_none);
  std::vector<RankGpus> ranks;
  for (int r = 0; r < world.size(); ++r) {
    std::istringstream words(uuids[r]);
    ranks.push_back({hosts[r], std::stoi(local_ranks[r]), {std::istream_iterator<std::string>(words), {}}, reasons[r]});
  }
  return ranks;
}

}  // namespace

Placement place_ranks(const World& world, DeviceRequest request) {
  const std::vector<int> node = world.node_ranks();
  const GpuInventory inventory = request.choice == DeviceChoice::cpu ? GpuInventory{} : usable_gpus(list_gpus());
  RankGpus mine{
      host_name(), static_cast<int>(std::ranges::find(node, world.rank()) - node.begin()), {}, inventory.why_none};
  for (const GpuInfo& gpu : inventory.gpus) mine.uuids.push_back(gpu.uuid);
  const std::vector<RankGpus> ranks = gather_views(world, mine);

  Placement placement;
  placement.binding = bind_ranks(ranks, request);
  placement.host = mine.host;
  const Cpus cpus(world, node);
  placement.threads = cpus.default_threads();
  placement.ranks_on_node = static_cast<int>(node.size());
  placement.shared_cores =
      world.any(cpus.are_shared(placement.ranks_on_node, placement.binding.on_gpus() ? 1 : placement.threads));
  placement.visible_gpus = static_cast<int>(inventory.gpus.size());
  if (placement.binding.on_gpus()) {
    const auto uuid_of = [&](int rank) { return ranks[rank].uuids[placement.binding.ordinals[rank]]; };
    placement.gpu = inventory.gpus[placement.binding.ordinals[world.rank()]];
    placement.ranks_on_gpu = static_cast<int>(std::ranges::count(node, placement.gpu->uuid, uuid_of));
  }
  return placement;
}

FreeMemory free_memory(const World& world, const Placement& placement) {
  // For what NCCL, cuBLAS, the graphs and the kernels' own code will take.
  constexpr double gpu_reserve = 0.5e9;
  double gpu = 0;
  if (placement.gpu) {
    const auto free = static_cast<double>(free_gpu_bytes(placement.binding.ordinals[world.rank()]));
    gpu = std::max(0.0, free / placement.ranks_on_gpu - gpu_reserve);
  }
  const double host =
      std::min(static_cast<double>(available_host_bytes()) / placement.ranks_on_node, available_address_bytes());
  return {-world.max(-host), -world.max(-gpu)};
}

}  // namespace halocline
