// Which GPU each rank takes. A pure function of what all ranks see, so that all reach the same answer.
#pragma once

#include <string>
#include <vector>

#include "kernels/inventory.hpp"

namespace halocline {

enum class DeviceChoice { automatic, gpu, cpu };

struct DeviceRequest {
  DeviceChoice choice = DeviceChoice::automatic;
  bool share_gpu = false;
};

/// What one rank sees.
struct RankGpus {
  std::string host;
  int local_rank = 0;
  std::vector<std::string> uuids;  // by CUDA ordinal
  std::string why_none;
};

struct Binding {
  std::vector<int> ordinals;  // by rank; empty on CPUs
  bool shared = false;
  std::string why_cpu;

  bool on_gpus() const { return !ordinals.empty(); }
};

/// Ends the list at the first GPU that cannot run this build, and says what to do about it. The others keep their
/// ordinals, and CUDA numbers the fastest first.
GpuInventory usable_gpus(GpuInventory inventory);

/// Throws BadInput where the request cannot be met.
Binding bind_ranks(const std::vector<RankGpus>& ranks, DeviceRequest request);

}  // namespace halocline
