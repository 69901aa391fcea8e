#include "solver/grid/points.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "comm/world.hpp"

namespace halocline {

Points::Points(const Grid& grid, int component, std::optional<Face> face) {
  for (const int d : {X, Y, Z}) {
    const Axis& axis = grid.axes[d];
    if (face && face->axis == d) {
      coordinates[d] = {face->end == 0 ? axis.faces.front() : axis.faces.back()};
      continue;
    }
    for (int i = 0; i < axis.cells(); ++i) coordinates[d].push_back(axis.position(i, d == component));
    if (d == component && !axis.periodic) walled_axis = d;
  }
}

Points& Points::collapse() {
  for (auto& along : coordinates) along.resize(1);
  walled_axis.reset();
  return *this;
}

FieldLayout table_layout(const Grid& grid, const Slab& slab, Face face) {
  if (face.axis != Z) return {slab.planes, grid.axes[face.axis == X ? Y : X].cells()};
  const bool is_mine = (face.end == 0 ? slab.low_end() : slab.high_end()) == End::wall;
  return {{0, is_mine ? 1 : 0}, grid.plane_size(), 0, 0};
}

PlaneSource sample(const Formula& formula, const Grid& grid, const Points& points, double time) {
  return [&formula, &grid, points, time](Range planes, std::span<double> values) {
    const int nx = points.count(X);
    const int ny = points.count(Y);
    const auto cell_at = [&](Index row, int i) {
      return Cell{i, static_cast<int>(row % ny), planes.begin + static_cast<int>(row / ny)};
    };
    const auto variables = [&](Cell cell) {
      const auto& along = points.coordinates;
      return Variables{along[X][cell[X]], along[Y][cell[Y]], along[Z][cell[Z]], time};
    };
    const int walled = points.walled_axis.value_or(X);
    const int on_wall = points.walled_axis ? points.count(walled) - 1 : -1;
#pragma omp parallel
    {
      Formula::Evaluator evaluate(formula);
#pragma omp for schedule(static)
      for (Index row = 0; row < Index{ny} * planes.size(); ++row) {
        for (Cell cell = cell_at(row, 0); cell[X] < nx; ++cell[X]) {
          values[row * nx + cell[X]] = cell[walled] == on_wall ? 0 : evaluate(variables(cell));
        }
      }
    }
    const Index fault = std::ranges::find_if(values, [](double v) { return !std::isfinite(v); }) - values.begin();
    if (fault == std::ssize(values)) return;
    refuse_value(formula, "finite", values[fault], grid, variables(cell_at(fault / nx, static_cast<int>(fault % nx))));
  };
}

void refuse_value(const Formula& formula, const char* allowed, double value, const Grid& grid, const Variables& at) {
  std::vector<double> place;
  for (const int d : grid.named_axes()) place.push_back(at[d]);
  throw BadInput(fmt::format("{} must be {} everywhere, but is {} at ({:g}){}", formula.key, allowed, value,
                             fmt::join(place, ", "),
                             formula.varies_in_time() ? fmt::format(", t = {:g}", at.back()) : ""));
}

}  // namespace halocline
