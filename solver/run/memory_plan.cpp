#include "solver/run/memory_plan.hpp"

#include <fmt/format.h>

#include "solver/flow/memory.hpp"
#include "solver/io/background_writer.hpp"
#include "solver/run/describe.hpp"

namespace halocline {
namespace {

/// Output of the last step alone has no steps to hide behind.
Index room_for(const Cadence& cadence, const std::vector<Index>& field_bytes) {
  if (cadence.unit == Cadence::Unit::never || cadence.unit == Cadence::Unit::last_step) return 0;
  std::size_t room = 0;
  for (const Index bytes : field_bytes) room += BackgroundWriter::room_for(bytes);
  return static_cast<Index>(room);
}

std::string advise_ranks(const Case& setup, const Placement& placement, int too_few, double available) {
  const auto fits = [&](int ranks) { return static_cast<double>(FlowMemory::most_bytes(setup, ranks)) <= available; };
  int enough = setup.grid.axes[Z].cells() / min_slab_planes;
  if (!fits(enough)) return fmt::format("No rank count fits, since {} is the most: use fewer cells", enough);
  while (enough - too_few > 1) {
    const int middle = (too_few + enough) / 2;
    (fits(middle) ? enough : too_few) = middle;
  }
  return fmt::format("It fits on {} ranks with as much each, so on more {}", enough, placement.gpu ? "GPUs" : "nodes");
}

}  // namespace

MemoryPlan::MemoryPlan(const Case& setup, int ranks) : device(FlowMemory::most_bytes(setup, ranks)) {
  const FlowMemory thickest(setup, setup.grid.slab(ranks - 1, ranks), ranks);
  buffer =
      room_for(setup.output.fields, thickest.snapshot_bytes) + room_for(setup.output.checkpoint, thickest.state_bytes);
}

MemoryPlan fit_in_memory(const World& world, const Case& setup, const Placement& placement) {
  MemoryPlan plan(setup, world.size());
  const FreeMemory free = free_memory(world, placement);
  const auto needed = static_cast<double>(plan.device);
  const double available = placement.gpu ? free.gpu : free.host;
  if (needed > available) {
    throw BadInput(fmt::format("grid.cells needs {} of memory per rank, and {} is free. {}", describe_bytes(needed),
                               describe_bytes(available), advise_ranks(setup, placement, world.size(), available)));
  }
  // The libraries, and the pieces that files pass through, need room too.
  const double spare = 0.9 * free.host - (placement.gpu ? 1e9 : 0.3e9 + needed);
  if (static_cast<double>(plan.buffer) > spare || !MpiSession::is_threaded()) plan.buffer = 0;
  return plan;
}

}  // namespace halocline
