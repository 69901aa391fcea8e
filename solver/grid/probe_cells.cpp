#include "solver/grid/probe_cells.hpp"

namespace halocline {

ProbeCells::ProbeCells(const Case& setup, const Slab& slab, int component) {
  for (const Probe& probe : setup.probes) {
    for (int corner = 0; corner < corners; ++corner) {
      Cell cell;
      double weight = 1;
      for (const int d : {X, Y, Z}) {
        const Bracket bracket = setup.grid.axes[d].bracket(probe.position[d], d == component);
        const int side = corner >> d & 1;
        cell[d] = bracket.points[side];
        weight *= side == 1 ? bracket.weight : 1 - bracket.weight;
      }
      if (slab.planes.contains(std::clamp(cell[Z], 0, setup.grid.axes[Z].cells() - 1))) {
        cells.push_back(stepped(cell, Z, -slab.planes.begin));
        places_.push_back(weights_.size());
      }
      weights_.push_back(weight);
    }
  }
}

std::vector<double> ProbeCells::interpolate(const World& world, const std::vector<Reading>& readings) const {
  // Each term comes from one rank, so the rank count changes no bit.
  std::vector<double> terms(2 * weights_.size());
  for (std::size_t n = 0; n < readings.size(); ++n) {
    const double weight = weights_[places_[n]] * readings[n].weight;
    terms[2 * places_[n]] = weight * readings[n].value;
    terms[2 * places_[n] + 1] = weight;
  }
  world.sum(terms);
  std::vector<double> values;
  for (std::size_t first = 0; first < weights_.size(); first += corners) {
    Reading sum{0, 0};
    for (std::size_t n = first; n < first + corners; ++n) {
      sum = {sum.value + terms[2 * n], sum.weight + terms[2 * n + 1]};
    }
    values.push_back(sum.weight > 0 ? sum.value / sum.weight : 0);
  }
  return values;
}

}  // namespace halocline
