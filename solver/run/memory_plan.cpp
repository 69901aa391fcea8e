#include "solver/run/memory_plan.hpp"

#include <fmt/format.h>

#include "solver/flow/memory.hpp"
#include "solver/heat/memory.hpp"
#include "solver/heat/method.hpp"
#include "solver/io/background_writer.hpp"
#include "solver/run/describe.hpp"

namespace halocline {
namespace {

Index most_bytes(const Case& setup, int ranks, const std::optional<GpuInfo>& gpu) {
  return setup.solid ? most_heat_bytes(setup, ranks, gpu) : FlowMemory::most_bytes(setup, ranks, gpu);
}

/// Output of the last step alone has no steps to hide behind.
Index room_for(const Cadence& cadence, const std::vector<Index>& field_bytes, bool on_gpus) {
  if (cadence.unit == Cadence::Unit::never || cadence.unit == Cadence::Unit::last_step) return 0;
  std::size_t room = 0;
  for (const Index bytes : field_bytes) room += BackgroundWriter::room_for(bytes);
  // On CPUs the writer competes for the cores, which costs a small file more than it saves.
  constexpr std::size_t least_on_cpus = 4'000'000;
  return on_gpus || room >= least_on_cpus ? static_cast<Index>(room) : 0;
}

std::string advise_ranks(const Case& setup, const Placement& placement, int too_few, double available) {
  const auto fits = [&](int ranks) {
    return static_cast<double>(most_bytes(setup, ranks, placement.gpu)) <= available;
  };
  int enough = setup.grid.axes[Z].cells() / min_slab_planes;
  if (!fits(enough)) return fmt::format("No rank count fits, since {} is the most: use fewer cells", enough);
  while (enough - too_few > 1) {
    const int middle = (too_few + enough) / 2;
    (fits(middle) ? enough : too_few) = middle;
  }
  return fmt::format("It fits on {} ranks with as much each, so on more {}", enough, placement.gpu ? "GPUs" : "nodes");
}

}  // namespace

MemoryPlan::MemoryPlan(const Case& setup, int ranks, const std::optional<GpuInfo>& card)
    : device(most_bytes(setup, ranks, card)), gpu(card) {
  const bool on_gpus = gpu.has_value();
  const auto make_room = [&](const std::vector<Index>& snapshot, const std::vector<Index>& state) {
    buffer =
        room_for(setup.output.fields.cadence, snapshot, on_gpus) + room_for(setup.output.checkpoint, state, on_gpus);
  };
  if (!setup.solid) {
    const FlowMemory flow(setup, ranks - 1, ranks);         // the last slab is among the thickest
    std::vector<Index> with_statistics = flow.state_bytes;  // whose own file is written with each checkpoint
    with_statistics.append_range(flow.statistics_bytes);
    make_room(flow.snapshot_bytes, with_statistics);
  } else if (!setup.time.is_absent) {  // a steady solve is over sooner than a buffer is ready
    const Slab thickest = setup.grid.slab(ranks - 1, ranks);
    const Index field = heat_layout(setup, thickest, ranks).points() * (keeps_single(setup) ? 4 : 8);
    make_room({field}, {field});
  }
}

MemoryPlan fit_in_memory(const World& world, const Case& setup, const Placement& placement) {
  MemoryPlan plan(setup, world.size(), placement.gpu);
  plan.device = static_cast<Index>(world.max(static_cast<double>(plan.device)));  // GPUs may differ
  const FreeMemory free = free_memory(world, placement);
  const auto needed = static_cast<double>(plan.device);
  const double available = placement.gpu ? free.gpu : free.host;
  if (needed > available) {
    throw BadInput(fmt::format("{} needs {} of memory per rank, and {} is free. {}", setup.extent_key(),
                               describe_bytes(needed), describe_bytes(available),
                               advise_ranks(setup, placement, world.size(), available)));
  }
  // The libraries, and the pieces that files pass through, need room too.
  const double spare = 0.9 * free.host - (placement.gpu ? 1e9 : 0.3e9 + needed);
  if (plan.buffer > 0 && !MpiSession::is_threaded()) plan.why_unbuffered = "this MPI takes one thread";
  if (plan.buffer > 0 && static_cast<double>(plan.buffer) > spare) {
    plan.why_unbuffered = "the host has no room to buffer it";
  }
  if (!plan.why_unbuffered.empty()) plan.buffer = 0;
  return plan;
}

}  // namespace halocline
