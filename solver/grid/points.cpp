#include "solver/grid/points.hpp"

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

Variables Points::place(int plane, Index offset, double time) const {
  const Index row = offset / count(X);
  return {coordinates[X][offset % count(X)], coordinates[Y][row % count(Y)], coordinates[Z][plane + row / count(Y)],
          time};
}

FieldLayout table_layout(const Grid& grid, const Slab& slab, Face face) {
  if (face.axis != Z) return {slab.planes, grid.axes[fast_axis(face.axis)].cells()};
  const bool is_mine = (face.end == 0 ? slab.low_end() : slab.high_end()) == End::wall;
  return {{0, is_mine ? 1 : 0}, grid.plane_size(), 0, 0};
}

}  // namespace halocline
