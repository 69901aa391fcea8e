// The one accessor of the velocity. Memory holds it as predicted; the projection's gradient and the bulk shift are
// applied as it is read, which saves a pass over three fields in every stage.
#pragma once

#include <cmath>

#include "kernels/grid_view.hpp"

namespace halocline {

using VectorField = std::array<double*, 3>;

/// An impermeable wall. The cell behind it holds mirror * inner + offset.
struct Wall {
  double mirror;  // -1 for no slip, 1 for free slip
  Vec3 offset;    // twice the wall's velocity

  HALOCLINE_HD Vec3 ghost(Vec3 inner) const {
    unrolled<3>([&](auto c) { inner[c] = std::fma(mirror, inner[c], offset[c]); });
    return inner;
  }
};

/// Offsets within a plane of a cell and of its next neighbours in x and y.
struct Column {
  int here;
  int next_x;
  int next_y;
};

/// Offsets of a plane and of the next.
struct Level {
  Index here;
  Index next;
};

/// What memory holds for the three upper faces of one cell.
struct StoredVelocity {
  Vec3 predicted;
  double potential;
  Vec3 next_potential;

  /// u = predicted - grad(potential) + shift. The explicit fma gives every reader the same bits.
  HALOCLINE_HD Vec3 corrected(const Spacings& h, const Vec3& shift) const {
    Vec3 u;
    unrolled<3>([&](auto c) { u[c] = std::fma(potential - next_potential[c], h[c].inv_gap, predicted[c]) + shift[c]; });
    return u;
  }
};

struct VelocityView {
  GridView grid;
  std::array<std::array<Wall, 2>, 3> walls;  // by axis; low, then high
  VectorField predicted;
  const double* potential;
  const Vec3* shift;

  HALOCLINE_HD Column column(int i, int j) const {
    const AxisView& x = grid.axis[X];
    const AxisView& y = grid.axis[Y];
    const int row = y.source(j) * x.cells;
    return {row + x.source(i), row + x.source(i + 1), y.source(j + 1) * x.cells + x.source(i)};
  }

  HALOCLINE_HD Level level(int k) const {
    return {grid.plane_offset(grid.axis[Z].source(k)), grid.plane_offset(grid.axis[Z].source(k + 1))};
  }

  /// Loading is apart from correcting, so that a GPU thread can do other work while the loads fly.
  HALOCLINE_HD StoredVelocity load(Column at, Level plane) const {
    const auto read = [](const double* field, Index level, int place) { return read_only(field + level + place); };
    return {{read(predicted[X], plane.here, at.here), read(predicted[Y], plane.here, at.here),
             read(predicted[Z], plane.here, at.here)},
            read(potential, plane.here, at.here),
            {read(potential, plane.here, at.next_x), read(potential, plane.here, at.next_y),
             read(potential, plane.next, at.here)}};
  }

  /// Turns the corrected velocity of a cell's source into the cell's own. It changes cells with a wall face alone.
  HALOCLINE_HD Vec3 with_walls(Vec3 u, Cell cell) const {
    unrolled<3>([&](auto d) {
      if (grid.axis[d].is_below_wall(cell[d])) u = walls[d][0].ghost(u);
      if (grid.axis[d].is_above_wall(cell[d])) u = walls[d][1].ghost(u);
    });
    unrolled<3>([&](auto d) {
      if (grid.axis[d].is_wall_face(cell[d])) u[d] = 0;
    });
    return u;
  }
};

struct Offset {
  int x = 0;
  int y = 0;
  int z = 0;

  HALOCLINE_HD constexpr Offset operator-() const { return {-x, -y, -z}; }
  HALOCLINE_HD constexpr Offset operator-(Offset other) const { return {x - other.x, y - other.y, z - other.z}; }
};

HALOCLINE_HD constexpr Offset unit(int axis) { return {axis == X ? 1 : 0, axis == Y ? 1 : 0, axis == Z ? 1 : 0}; }

/// The corrected velocity around one cell, in a tile that a sweep has filled.
struct Neighbourhood {
  std::array<const double*, 3> planes;  // the cell's place in the planes below, at and above it
  int row_stride;
  int component_stride;

  HALOCLINE_HD double operator()(int component, Offset at = {}) const {
    return planes[at.z + 1][component * component_stride + at.y * row_stride + at.x];
  }
};

}  // namespace halocline
