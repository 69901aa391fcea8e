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
struct Ghost {
  double mirror = 1;
  double scale = 0;
  const double* values = nullptr;  // by point of the face; null stands for ones

  HALOCLINE_HD double offset(Index point) const { return values == nullptr ? scale : scale * values[point]; }
};

/// By face and component.
using Walls = std::array<std::array<Ghost, max_components>, face_count>;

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

/// What memory holds for one cell and its three upper faces.
template <class Real, int Fields>
struct StoredCell {
  std::array<Real, Fields> value;
  Real potential;
  Vec<Real> next_potential;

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
  Walls walls;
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

  HALOCLINE_HD Level level(int k) const {
    return {grid.plane_offset(grid.axis[Z].source(k)), grid.plane_offset(grid.axis[Z].source(k + 1))};
  }

  /// Loading is apart from correcting, so that a GPU thread can do other work while the loads fly.
  template <int Fields>
  HALOCLINE_HD StoredCell<Real, Fields> load(Column at, Level plane) const {
    const auto read = [](const Real* field, Index level, int place) { return read_only(field + level + place); };
    StoredCell<Real, Fields> cell;
    unrolled<Fields>([&](auto c) { cell.value[c] = read(stored[c], plane.here, at.here); });
    cell.potential = read(potential, plane.here, at.here);
    cell.next_potential[X] = read(potential, plane.here, at.next_x);
    cell.next_potential[Y] = read(potential, plane.here, at.next_y);
    cell.next_potential[Z] = read(potential, plane.next, at.here);
    return cell;
  }

  /// Turns the corrected values of a cell's source into the cell's own. It changes cells with a wall face alone.
  template <std::size_t Fields>
  HALOCLINE_HD std::array<Real, Fields> with_walls(std::array<Real, Fields> u, Cell cell) const {
    unrolled<face_count>([&](auto face) {
      constexpr int d = face / 2;
      if (face % 2 == 0 ? !grid.axis[d].is_below_wall(cell[d]) : !grid.axis[d].is_above_wall(cell[d] + 1)) return;
      const Index point = grid.face_point(d, cell);
      u[d] = static_cast<Real>(walls[face][d].offset(point));
      if (face % 2 == 1 && !grid.axis[d].is_above_wall(cell[d])) return;
      unrolled<(Fields < max_components ? Fields : max_components)>([&](auto c) {
        // Along an edge of the box, the velocity through a face is the one that counts.
        if (c == d || (c < d && grid.axis[c % 3].is_wall_face(cell[c % 3]))) return;
        u[c] = static_cast<Real>(std::fma(walls[face][c].mirror, double{u[c]}, walls[face][c].offset(point)));
      });
    });
    return u;
  }

  /// Any one cell, up to the first ghosts. A flow with no temperature gives that component no meaning.
  HALOCLINE_HD std::array<Real, max_components> at(Cell cell) const {
    const auto values = load<max_components>(column(cell[X], cell[Y]), level(cell[Z]));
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
