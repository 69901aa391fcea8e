#include "solver/grid/probe_cells.hpp"

namespace halocline {
namespace {

/// The two points of an axis around a position, and the weight of the upper one.
struct Bracket {
  std::array<int, 2> points;
  double weight;

  Bracket(const Axis& axis, bool on_faces, double position) {
    const auto above = std::upper_bound(axis.faces.begin() + 1, axis.faces.end() - 1, position);
    const auto cell = static_cast<int>(above - axis.faces.begin()) - 1;
    const double from_centre = position - axis.position(cell, false);
    const int lower = on_faces || from_centre < 0 ? cell - 1 : cell;
    weight = on_faces ? from_centre / axis.width(cell) + 0.5 : from_centre / axis.gap(lower) + (cell - lower);
    points = {lower, lower + 1};
    if (!axis.periodic) return;
    for (int& point : points) point = axis.source(point);
  }
};

}  // namespace

ProbeCells::ProbeCells(const Case& setup, const Slab& slab, int component) {
  for (const Probe& probe : setup.probes) {
    for (int corner = 0; corner < corners; ++corner) {
      Cell cell;
      double weight = 1;
      for (const int d : {X, Y, Z}) {
        const Bracket bracket(setup.grid.axes[d], d == component, probe.position[d]);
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
