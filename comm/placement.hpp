// Where the ranks of a job run: hosts, threads and GPUs.
#pragma once

#include <optional>

#include "comm/binding.hpp"
#include "comm/world.hpp"
#include "kernels/inventory.hpp"

namespace halocline {

struct Placement {
  Binding binding;
  std::string host;
  int threads = 1;
  std::optional<GpuInfo> gpu;  // this rank's
  int visible_gpus = 0;
  int ranks_on_node = 1;
  int ranks_on_gpu = 1;
  bool shared_cores = false;  // on any node
};

/// Collective.
Placement place_ranks(const World& world, DeviceRequest request);

/// Bytes for each rank, where they are fewest.
struct FreeMemory {
  double host;
  double gpu;
};

/// Collective.
FreeMemory free_memory(const World& world, const Placement& placement);

}  // namespace halocline
