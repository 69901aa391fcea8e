#include "comm/binding.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "comm/world.hpp"

namespace halocline {
namespace {

/// The GPU of the rank's place on its node, or else the next free one: launchers may show each rank its own order.
int choose_ordinal(const RankGpus& rank, const std::map<std::string, int>& owners) {
  const int count = static_cast<int>(rank.uuids.size());
  for (int step = 0; step < count; ++step) {
    const int ordinal = (rank.local_rank + step) % count;
    if (!owners.contains(rank.uuids[ordinal])) return ordinal;
  }
  return rank.local_rank % count;
}

std::string version_text(int version) { return fmt::format("{}.{}", version / 1000, version % 1000 / 10); }

/// Empty if the GPU can run this build. CUDA itself would tell only at the first kernel.
std::string why_unusable(const GpuInfo& gpu, const GpuInventory& inventory) {
  const int own = 10 * gpu.major + gpu.minor;
  const std::string card = fmt::format("its {} has compute capability {}.{}", gpu.name, gpu.major, gpu.minor);
  if (own < 75) return card + ", and Halocline needs 7.5 or later";
  bool has_ptx = false;
  for (const std::string& architecture : inventory.architectures) {
    const int oldest = std::stoi(architecture);
    if (oldest > own) continue;
    // Machine code serves one generation, and PTX every later one too.
    if (!architecture.ends_with("-virtual") && oldest / 10 == gpu.major) return "";
    has_ptx |= !architecture.ends_with("-real");
  }
  if (!has_ptx) {
    return fmt::format("{}, and this build is for {}. Build with -DCMAKE_CUDA_ARCHITECTURES={}", card,
                       fmt::join(inventory.architectures, ", "), own);
  }
  if (inventory.driver >= inventory.toolkit) return "";
  return fmt::format(
      "{}, for which a driver of CUDA {} cannot compile this build's code of {}. Update the driver, or build with "
      "-DCMAKE_CUDA_ARCHITECTURES={}",
      card, version_text(inventory.driver), version_text(inventory.toolkit), own);
}

}  // namespace

GpuInventory usable_gpus(GpuInventory inventory) {
  if (inventory.driver / 1000 < inventory.toolkit / 1000) {
    return {{},
            fmt::format("its driver supports CUDA {}, and this build needs {}. Update the driver, or build with an "
                        "older CUDA toolkit",
                        version_text(inventory.driver), inventory.toolkit / 1000)};
  }
  for (auto gpu = inventory.gpus.begin(); gpu != inventory.gpus.end(); ++gpu) {
    inventory.why_none = why_unusable(*gpu, inventory);
    if (inventory.why_none.empty()) continue;
    inventory.gpus.erase(gpu, inventory.gpus.end());
    break;
  }
  return inventory;
}

Binding bind_ranks(const std::vector<RankGpus>& ranks, DeviceRequest request) {
  if (request.choice == DeviceChoice::cpu) return {{}, false, "as asked"};
  for (int r = 0; r < std::ssize(ranks); ++r) {
    if (!ranks[r].uuids.empty()) continue;
    const std::string why = fmt::format("rank {} on {} has no GPU to use: {}", r, ranks[r].host, ranks[r].why_none);
    if (request.choice == DeviceChoice::automatic) return {{}, false, why};
    throw BadInput(fmt::format("--device gpu: {}. Without a GPU for every rank, use --device cpu or auto", why));
  }

  Binding binding;
  std::map<std::string, int> owners;
  for (int r = 0; r < std::ssize(ranks); ++r) {
    const int ordinal = choose_ordinal(ranks[r], owners);
    binding.ordinals.push_back(ordinal);
    const auto [owner, is_first] = owners.emplace(ranks[r].uuids[ordinal], r);
    if (is_first) continue;
    binding.shared = true;
    if (!request.share_gpu) {
      throw BadInput(
          fmt::format("ranks {} and {} on {} would share {}. Start one rank for each GPU, or use --device cpu, or "
                      "--share-gpu for a test",
                      owner->second, r, ranks[r].host, owner->first));
    }
  }
  return binding;
}

}  // namespace halocline
