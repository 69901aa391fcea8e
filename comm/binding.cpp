#include "comm/binding.hpp"

#include <fmt/format.h>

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

}  // namespace

Binding bind_ranks(const std::vector<RankGpus>& ranks, DeviceRequest request) {
  if (request.choice == DeviceChoice::cpu) return {{}, false, "as asked"};
  for (int r = 0; r < std::ssize(ranks); ++r) {
    if (!ranks[r].uuids.empty()) continue;
    const std::string why = fmt::format("rank {} on {} has no GPU: {}", r, ranks[r].host, ranks[r].why_none);
    if (request.choice == DeviceChoice::automatic) return {{}, false, why};
    throw BadInput(fmt::format("--device gpu: {}. Give every rank a GPU, or use --device cpu or auto", why));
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
