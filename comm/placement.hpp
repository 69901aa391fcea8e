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
  /// The memory of this rank's GPU or node, over the ranks that use it.
  std::size_t memory_bytes = 0;
};

/// Collective.
Placement place_ranks(const World& world, DeviceRequest request);

}  // namespace halocline
