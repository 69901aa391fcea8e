#pragma once

#include "solver/heat/direct_heat.hpp"
#include "solver/heat/iterative_heat.hpp"

namespace halocline {

/// The one that suits the solid. Collective.
template <class Backend>
std::unique_ptr<HeatSolver<Backend>> make_solver(HeatSlab<Backend>& solid, double* temperature, const double* start) {
  if (uniform_conductivity(solid.setup)) return std::make_unique<DirectHeat<Backend>>(solid, temperature, start);
  const Index most_cells = INT_MAX - 2 * Index{solid.setup.grid.plane_size()};
  if (solid.world().any(solid.cells() > most_cells)) {
    throw BadInput(fmt::format("multigrid takes at most {} cells of this grid on a rank: use more ranks", most_cells));
  }
  return std::make_unique<IterativeHeat<Backend>>(solid, temperature, start);
}

/// Why a solve that has ended has failed.
inline std::string describe_stall(const Case& setup, const Convergence& end) {
  if (!std::isfinite(end.error)) {
    return "the field T is not finite. Check the case's formulas and the sizes of its numbers";
  }
  return fmt::format(
      "after {} iterations the residual is {:.3g} and the imbalance of heat {:.3g}, and solver.tolerance is {:g}. {}",
      end.iterations, end.residual, end.imbalance, setup.solid->tolerance,
      end.iterations < setup.solid->max_iterations ? "Round-off allows no less" : "Raise solver.max_iterations");
}

}  // namespace halocline
