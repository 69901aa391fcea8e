#include "solver/heat/memory.hpp"

#include "kernels/heat/uniform_steps.hpp"
#include "solver/grid/ghost_rule.hpp"
#include "solver/heat/method.hpp"
#include "solver/multigrid/blocks.hpp"

namespace halocline {
namespace {

/// Beside the temperature.
double iterative_bytes_per_cell(const Case& setup) {
  constexpr double of_cell = 8 + 3 * 4 + 4;          // the direction, three fields of the cycle, the parent
  constexpr double of_node = 6 * 8 + 2 * 8 + 8 * 4;  // six edges, two starts, six vectors, parent and member
  Blocks blocks(setup.grid);
  double nodes = 0;
  while (blocks.count() > 1) {
    blocks.coarsen({});
    nodes += static_cast<double>(blocks.count()) / static_cast<double>(setup.grid.cells());
  }
  // Where phases meet, a block holds parts of both.
  const double split = setup.solid->phases.size() > 1 ? 1.2 : 1;
  const double conducting = setup.solid->conducting_part;
  const double solving =
      of_cell + conducting * (4 + split * nodes * of_node) + (setup.time.is_absent && floats(setup) ? 16 : 0);
  // Traits and numbers come and go before the direction does.
  return std::max(solving, of_cell + 8 + conducting * split * nodes * 8);
}

}  // namespace

MaterialFields::MaterialFields(const Case& setup) {
  const Solid& solid = *setup.solid;
  const bool only_passes = takes_steps_in_passes(setup) && !may_step_implicitly(setup);
  resistivity = has_paired_phases(setup) || only_passes ? 0 : 1;
  capacity = !setup.time.is_absent && solid.any(&Phase::heat_capacity, &Formula::varies_in_space) ? 1 : 0;
  const auto sources = [&](bool is_timed) {
    return static_cast<int>(std::ranges::count_if(solid.phases, [&](const Phase& phase) {
      return phase.source.varies_in_space() && phase.source.varies_in_time() == is_timed;
    }));
  };
  steady_source = std::min(sources(false), 1);
  timed_sources = sources(true);
}

int steps_per_pass(const Case& setup, int ranks) {
  if (!takes_steps_in_passes(setup)) return 1;
  return ranks == 1 ? max_steps_per_pass : std::min(max_steps_per_pass, setup.grid.axes[Z].cells() / ranks);
}

FieldLayout heat_layout(const Case& setup, const Slab& slab, int ranks) {
  const int ghosts = ranks == 1 ? 1 : steps_per_pass(setup, ranks);
  return {slab.planes, setup.grid.plane_size(), ghosts, ghosts};
}

Elliptic conduction_problem(const Case& setup) {
  Elliptic problem{setup.time.is_absent ? Elliptic::poisson : Elliptic::helmholtz, {}};
  for (const Face face : setup.grid.faces()) {
    problem.conditions[face.axis].mirror[face.end] = heat_rule(setup, face, *uniform_conductivity(setup)).mirror;
  }
  return problem;
}

Index most_heat_bytes(const Case& setup, int ranks, const std::optional<GpuInfo>& gpu) {
  const Slab thickest = setup.grid.slab(ranks - 1, ranks);
  const FieldLayout layout = heat_layout(setup, thickest, ranks);
  const Index field = layout.size(1);
  const Index bytes =
      field * (1 + 8 * MaterialFields(setup).count()) + (gpu ? static_cast<Index>(gpu->overhead_bytes) : 0);
  const int kept = !setup.time.is_absent && setup.time.steady > 0 ? 1 : 0;
  if (!setup.time.is_absent && !may_step_implicitly(setup)) {
    return bytes + (layout.size(2) + kept * field) * setup.value_bytes();
  }
  const Index temperatures = 8 * field * (setup.time.is_absent ? 1 : 2 + kept);
  if (!uniform_conductivity(setup)) {
    return bytes + temperatures + static_cast<Index>(iterative_bytes_per_cell(setup) * static_cast<double>(field));
  }
  return bytes + temperatures + 8 * (field + SpectralLayout(setup.grid, thickest.planes.size()).min_scratch()) +
         direct_solver_bytes(setup.grid, conduction_problem(setup), ranks, gpu, 8);
}

}  // namespace halocline
