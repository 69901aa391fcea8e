#include "comm/placement.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <omp.h>
#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <sstream>

#include "comm/host_memory.hpp"

namespace halocline {
namespace {

/// This rank's share of the cores that it may run on. OpenMP alone would give all of them to every rank.
int default_threads(const World& world, const std::vector<int>& node) {
  cpu_set_t cores{};
  sched_getaffinity(0, sizeof cores, &cores);
  const std::string mask(reinterpret_cast<const char*>(&cores), sizeof cores);
  const std::vector<std::string> masks = world.gather(mask);
  const auto rivals = std::ranges::count_if(node, [&](int rank) { return masks[rank] == mask; });
  if (std::getenv("OMP_NUM_THREADS") != nullptr) return omp_get_max_threads();
  return std::max(1, omp_get_num_procs() / static_cast<int>(rivals));
}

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
  const GpuInventory inventory = request.choice == DeviceChoice::cpu ? GpuInventory{} : list_gpus();
  RankGpus mine{
      host_name(), static_cast<int>(std::ranges::find(node, world.rank()) - node.begin()), {}, inventory.why_none};
  for (const GpuInfo& gpu : inventory.gpus) mine.uuids.push_back(gpu.uuid);
  const std::vector<RankGpus> ranks = gather_views(world, mine);

  Placement placement;
  placement.binding = bind_ranks(ranks, request);
  placement.host = mine.host;
  placement.threads = default_threads(world, node);
  placement.ranks_on_node = static_cast<int>(node.size());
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
