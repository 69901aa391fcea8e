#pragma once

#include "comm/placement.hpp"
#include "solver/case/case.hpp"

namespace halocline {

/// The bytes of the rank that needs most.
struct MemoryPlan {
  Index device;
  /// On the host, for writing in the background. A run can do without.
  Index buffer;

  MemoryPlan(const Case& setup, int ranks);
};

/// Gives up the buffer if there is no room for it. Throws BadInput if there is none for the rest. Collective.
MemoryPlan fit_in_memory(const World& world, const Case& setup, const Placement& placement);

}  // namespace halocline
