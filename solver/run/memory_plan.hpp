#pragma once

#include "comm/placement.hpp"
#include "solver/case/case.hpp"

namespace halocline {

/// The bytes of the rank that needs most.
struct MemoryPlan {
  Index device;
  /// On the host, for writing in the background. A run can do without.
  Index buffer = 0;
  std::string why_unbuffered;  // where it must
  std::optional<GpuInfo> gpu;

  MemoryPlan(const Case& setup, int ranks, const std::optional<GpuInfo>& card);

  /// Of the buffer, in the memory where the fields are.
  Index buffer_on_device() const { return gpu ? 0 : buffer; }
};

/// Gives up the buffer if there is no room for it. Throws BadInput if there is none for the rest. Collective.
MemoryPlan fit_in_memory(const World& world, const Case& setup, const Placement& placement);

}  // namespace halocline
