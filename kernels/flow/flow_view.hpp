// The one accessor of a flow. Memory holds the velocity as predicted; the projection's gradient and the bulk shift are
// applied as it is read, which saves a pass over three fields in every stage. So are the boundary conditions.
#pragma once

#include <cmath>

#include "kernels/flow/scheme.hpp"
#include "kernels/grid_view.hpp"

namespace halocline {

template <class Real>
using Components = std::array<Real*, max_components>;

/// The cell behind a face of the box holds mirror * inner + offset. The velocity through the face is the offset itself.
template <class Real>
struct Ghost {
  Real mirror = 1;
  Real scale = 0;
  const double* values = nullptr;  // by point of the face; null stands for ones

  HALOCLINE_HD double offset(Index point) const { return values == nullptr ? scale : scale * values[point]; }
};

/// By face and component.
template <class Real>
using Walls = std::array<std::array<Ghost<Real>, max_components>, face_count>;

/// Offsets within a plane of a cell and of its next neighbours in x and y.
struct Column {
  int here;
  int next_x;
  int next_y;
};

/// Where one plane of each field starts.
template <class Real, int Fields>
struct alignas(16) Level {
  const Real* potential;
  const Real* next_potential;
  std::array<const Real*, Fields> stored;
};

/// What memory holds for one cell and its three upper faces.
template <class Real, int Fields>
struct StoredCell {
  std::array<Real, Fields> value;
  Real potential;
  Vec<Real> next_potential;

  /// Loading is apart from correcting, so that a GPU thread can do other work while the loads fly.
  HALOCLINE_HD void load(const Level<Real, Fields>& level, Column at) {
    unrolled<Fields>([&](auto c) { value[c] = read_only(level.stored[c] + at.here); });
    potential = read_only(level.potential + at.here);
    next_potential[X] = read_only(level.potential + at.next_x);
    next_potential[Y] = read_only(level.potential + at.next_y);
    next_potential[Z] = read_only(level.next_potential + at.here);
  }

  /// u = predicted - grad(potential) + shift. The explicit fma gives every reader the same bits.
  HALOCLINE_HD std::array<Real, Fields> corrected(const Spacings<Real>& h, const Vec<Real>& shift) const {
    std::array<Real, Fields> u;
    unrolled<Fields>([&](auto c) { u[c] = value[c]; });
    unrolled<3>([&](auto c) { u[c] += std::fma(potential - next_potential[c], h[c].inv_gap, shift[c]); });
    return u;
  }
};

template <class Real>
struct FlowView {
  GridView<Real> grid;
  Walls<Real> walls;
  bool has_tables;  // whether any ghost has values of its own
  /// The predicted velocity, then those of the temperature and the pressure that the flow has.
  std::array<const Real*, max_components + 1> stored;
  const Real* potential;
  const FlowControl* control;

  HALOCLINE_HD Column column(int i, int j) const {
    const Ends& x = grid.axis[X];
    const Ends& y = grid.axis[Y];
    const int row = y.source(j) * x.cells;
    return {row + x.source(i), row + x.source(i + 1), y.source(j + 1) * x.cells + x.source(i)};
  }

  template <int Fields>
  HALOCLINE_HD Level<Real, Fields> level(int k) const {
    const Index here = grid.plane_offset(grid.axis[Z].source(k));
    Level<Real, Fields> starts{potential + here, potential + grid.plane_offset(grid.axis[Z].source(k + 1)), {}};
    unrolled<Fields>([&](auto c) { starts.stored[c] = stored[c] + here; });
    return starts;
  }

  /// Turns the corrected values of a cell's source into the cell's own. It changes cells with a wall face alone.
  /// Without `Tables`, which must then be absent, it is far shorter.
  template <bool Tables = true, std::size_t Fields>
  HALOCLINE_HD std::array<Real, Fields> with_walls(std::array<Real, Fields> u, Cell cell) const {
    unrolled<face_count>([&](auto face) {
      constexpr int d = face / 2;
      if (face % 2 == 0 ? !grid.axis[d].is_below_wall(cell[d]) : !grid.axis[d].is_above_wall(cell[d] + 1)) return;
      const auto offset = [&](int c) {
        return Tables ? static_cast<Real>(walls[face][c].offset(grid.face_point(d, cell))) : walls[face][c].scale;
      };
      u[d] = offset(d);
      if (face % 2 == 1 && !grid.axis[d].is_above_wall(cell[d])) return;
      unrolled<(Fields < max_components ? Fields : max_components)>([&](auto c) {
        // Along an edge of the box, the velocity through a face is the one that counts.
        if (c == d || (c < d && grid.axis[c % 3].is_wall_face(cell[c % 3]))) return;
        u[c] = std::fma(walls[face][c].mirror, u[c], offset(c));
      });
    });
    return u;
  }

  /// Any one cell, up to the first ghosts. A flow with no temperature gives that component no meaning.
  HALOCLINE_HD std::array<Real, max_components> at(Cell cell) const {
    StoredCell<Real, max_components> values;
    values.load(level<max_components>(cell[Z]), column(cell[X], cell[Y]));
    return with_walls(values.corrected(grid.spacings(cell), rounded<Real>(control->shift)), cell);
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

/// The flow around one cell, in a tile that a sweep has filled.
template <class Real>
struct Neighbourhood {
  std::array<const Real*, 3> planes;  // the cell's place in the planes below, at and above it
  int row_stride;
  int field_stride;

  HALOCLINE_HD Real operator()(int field, Offset at = {}) const {
    return planes[at.z + 1][field * field_stride + at.y * row_stride + at.x];
  }
};

}  // namespace halocline
