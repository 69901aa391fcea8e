// One rank's slab as kernels see it. Fields are [z][y][x] with ghost planes in z alone.
// Face i of an axis lies between cells i and i + 1.
#pragma once

#include <climits>

#include "kernels/portable.hpp"

namespace halocline {

inline constexpr int ghost_planes_below = 1;
inline constexpr int ghost_planes_above = 2;

using Cell = std::array<int, 3>;

HALOCLINE_HD Cell stepped(Cell cell, int axis, int by) {
  cell[axis] += by;
  return cell;
}

/// A cell, and on each axis the stored indices that stand for its two neighbours.
struct Site {
  Cell cell;
  Cell below;
  Cell above;

  HALOCLINE_HD Cell lower(int d) const { return moved(d, below[d]); }
  HALOCLINE_HD Cell upper(int d) const { return moved(d, above[d]); }
  HALOCLINE_HD Cell moved(int d, int to) const {
    return {d == X ? to : cell[X], d == Y ? to : cell[Y], d == Z ? to : cell[Z]};
  }
};

/// One of the six faces of the box.
struct Face {
  int axis;
  int end;  // 0 is low, and 1 high

  HALOCLINE_HD static constexpr Face of(int index) { return {index / 2, index % 2}; }
  HALOCLINE_HD int index() const { return 2 * axis + end; }
  /// The direction out of the box, along the axis.
  HALOCLINE_HD int outward() const { return 2 * end - 1; }
};

inline constexpr int face_count = 6;

// A table of values on a face of the box is a field with that face's axis left out. These are the two that remain.
HALOCLINE_HD constexpr int fast_axis(int normal) { return normal == X ? Y : X; }
HALOCLINE_HD constexpr int slow_axis(int normal) { return normal == Z ? Y : Z; }

/// Lengths around cell i of one axis. A gap is the distance between two cell centres.
template <class Real>
struct Spacing {
  Real width;
  Real gap;  // across face i
  Real inv_width;
  Real inv_gap;
  Real inv_next_width;
  Real inv_previous_gap;
};

template <class Real>
using Spacings = std::array<Spacing<Real>, 3>;

template <class Real>
HALOCLINE_HD Real volume(const Spacings<Real>& h) {
  return h[X].width * h[Y].width * h[Z].width;
}

template <class Real>
HALOCLINE_HD Real face_area(const Spacings<Real>& h, int axis) {
  return h[(axis + 1) % 3].width * h[(axis + 2) % 3].width;
}

/// The control volume around the cell's upper face on `axis`.
template <class Real>
HALOCLINE_HD Real face_volume(const Spacings<Real>& h, int axis) {
  return h[axis].gap * face_area(h, axis);
}

/// What lies past an end of the slab: a wall (open or not), its own other end, or a copy of another rank's planes.
enum class End { wall, wrap, halo };

/// The two ends of an axis, as thresholds: kernels ask about them on every plane, and must not branch.
class Ends {
 public:
  int cells = 0;

  Ends() = default;
  Ends(int count, End low, End high)
      : cells(count),
        below_(low == End::wall   ? 0
               : low == End::wrap ? cells - 1
                                  : -1),
        period_(high == End::wrap ? cells : 0),
        highest_(high == End::halo ? INT_MAX : cells - 1),
        low_wall_(low == End::wall ? 0 : INT_MIN),
        high_wall_(high == End::wall ? cells : INT_MAX) {}

  /// The stored cell that stands for cell i, which may lie past an end.
  HALOCLINE_HD int source(int i) const {
    const int above = i - period_ < highest_ ? i - period_ : highest_;
    const int inside = i < cells ? i : above;
    return i < 0 ? below_ : inside;
  }

  /// The same at any distance, where a halo is as deep as it is asked to be.
  HALOCLINE_HD int distant_source(int i) const {
    if (wraps()) return (i % cells + cells) % cells;
    return is_below_wall(i) ? 0 : is_above_wall(i) ? cells - 1 : i;
  }

  HALOCLINE_HD bool wraps() const { return period_ > 0; }
  /// One cell that is its own neighbour, as along y in a 2-D case.
  HALOCLINE_HD bool is_flat() const { return cells == 1 && wraps(); }
  HALOCLINE_HD bool is_below_wall(int i) const { return i < low_wall_; }
  HALOCLINE_HD bool is_above_wall(int i) const { return i >= high_wall_; }
  HALOCLINE_HD bool is_past_wall(int i) const { return is_below_wall(i) || is_above_wall(i); }
  /// Whether face i lies on a wall, or past one.
  HALOCLINE_HD bool is_wall_face(int i) const { return is_below_wall(i) || is_above_wall(i + 1); }

 private:
  int below_ = 0;
  int period_ = 0;
  int highest_ = 0;
  int low_wall_ = 0;
  int high_wall_ = 0;
};

template <class Real>
struct AxisView : Ends {
  // Tables that give the spacing of cells -1 to `cells`.
  const Real* width;
  const Real* gap;
  const Real* inv_width;
  const Real* inv_gap;

  HALOCLINE_HD Spacing<Real> spacing(int i) const {
    return {read_only(width + i),   read_only(gap + i),           read_only(inv_width + i),
            read_only(inv_gap + i), read_only(inv_width + i + 1), read_only(inv_gap + i - 1)};
  }
};

template <class Real>
struct GridView {
  std::array<AxisView<Real>, 3> axis;

  HALOCLINE_HD int plane_size() const { return axis[X].cells * axis[Y].cells; }
  HALOCLINE_HD Index plane_offset(int k) const { return Index{k} * plane_size(); }
  HALOCLINE_HD Index offset(Cell cell) const {
    return plane_offset(cell[Z]) + Index{cell[Y]} * axis[X].cells + cell[X];
  }
  /// From plane -1 on.
  HALOCLINE_HD Cell cell_at(Index offset) const {
    const auto k = static_cast<int>((offset + plane_size()) / plane_size()) - 1;
    const auto place = static_cast<int>(offset - plane_offset(k));
    return {place % axis[X].cells, place / axis[X].cells, k};
  }
  HALOCLINE_HD Cell source(Cell cell) const {
    return {axis[X].source(cell[X]), axis[Y].source(cell[Y]), axis[Z].source(cell[Z])};
  }
  HALOCLINE_HD Range planes() const { return {0, axis[Z].cells}; }

  bool is_flat() const { return axis[Y].is_flat(); }

  HALOCLINE_HD Spacings<Real> spacings(Cell cell) const {
    return {axis[X].spacing(cell[X]), axis[Y].spacing(cell[Y]), axis[Z].spacing(cell[Z])};
  }

  /// The place of a cell in a table on a face.
  HALOCLINE_HD Index face_point(int normal, Cell cell) const {
    const int along = fast_axis(normal);
    const int across = slow_axis(normal);
    return Index{axis[across].source(cell[across])} * axis[along].cells + axis[along].source(cell[along]);
  }

  /// The cell that touches a point of such a table.
  HALOCLINE_HD Cell cell_beside(Face face, Index point) const {
    const int row = axis[fast_axis(face.axis)].cells;
    const auto along = static_cast<int>(point % row);
    const auto across = static_cast<int>(point / row);
    const int layer = face.end * (axis[face.axis].cells - 1);
    return {face.axis == X ? layer : along,
            face.axis == X   ? along
            : face.axis == Y ? layer
                             : across,
            face.axis == Z ? layer : across};
  }
};

}  // namespace halocline
