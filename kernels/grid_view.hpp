// One rank's slab as kernels see it. Fields are [z][y][x] with ghost planes in z alone.
// Face i of an axis lies between cells i and i + 1.
#pragma once

#include <climits>

#include "kernels/portable.hpp"

namespace halocline {

inline constexpr int ghost_planes_below = 1;
inline constexpr int ghost_planes_above = 2;

using Cell = std::array<int, 3>;

/// Lengths around cell i of one axis. A gap is the distance between two cell centres.
struct Spacing {
  double width;
  double gap;  // across face i
  double inv_width;
  double inv_gap;
  double inv_next_width;
  double inv_previous_gap;
};

using Spacings = std::array<Spacing, 3>;

HALOCLINE_HD double volume(const Spacings& h) { return h[X].width * h[Y].width * h[Z].width; }

/// The control volume around the cell's upper face on `axis`.
HALOCLINE_HD double face_volume(const Spacings& h, int axis) {
  return h[axis].gap * h[(axis + 1) % 3].width * h[(axis + 2) % 3].width;
}

/// What lies past an end of the slab: a wall, its own other end, or a copy of another rank's planes.
enum class End { wall, wrap, halo };

/// The two ends of an axis, as thresholds: kernels ask about them on every plane, and must not branch.
class Ends {
 public:
  Ends() = default;
  Ends(int cells, End low, End high)
      : cells_(cells),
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
    const int inside = i < cells_ ? i : above;
    return i < 0 ? below_ : inside;
  }

  HALOCLINE_HD bool wraps() const { return period_ > 0; }
  HALOCLINE_HD bool is_below_wall(int i) const { return i < low_wall_; }
  HALOCLINE_HD bool is_above_wall(int i) const { return i >= high_wall_; }
  /// Whether face i lies on a wall, or past one.
  HALOCLINE_HD bool is_wall_face(int i) const { return is_below_wall(i) || is_above_wall(i + 1); }

 private:
  int cells_ = 0;
  int below_ = 0;
  int period_ = 0;
  int highest_ = 0;
  int low_wall_ = 0;
  int high_wall_ = 0;
};

struct AxisView : Ends {
  int cells;
  bool uniform;
  Spacing uniform_spacing;
  // Tables that give the spacing of cells -1 to `cells`.
  const double* width;
  const double* gap;
  const double* inv_width;
  const double* inv_gap;

  template <bool Uniform = false>
  HALOCLINE_HD Spacing spacing(int i) const {
    if constexpr (Uniform) {
      // Member by member: GCC does not vectorise a loop that copies a whole structure.
      const Spacing& h = uniform_spacing;
      return {h.width, h.gap, h.inv_width, h.inv_gap, h.inv_next_width, h.inv_previous_gap};
    } else {
      return {read_only(width + i),   read_only(gap + i),           read_only(inv_width + i),
              read_only(inv_gap + i), read_only(inv_width + i + 1), read_only(inv_gap + i - 1)};
    }
  }
};

struct GridView {
  std::array<AxisView, 3> axis;

  HALOCLINE_HD int plane_size() const { return axis[X].cells * axis[Y].cells; }
  HALOCLINE_HD Index plane_offset(int k) const { return Index{k} * plane_size(); }
  HALOCLINE_HD Index offset(Cell cell) const {
    return plane_offset(cell[Z]) + Index{cell[Y]} * axis[X].cells + cell[X];
  }
  HALOCLINE_HD Range planes() const { return {0, axis[Z].cells}; }

  /// Planes without stretching are the common case; kernels for it keep their x and y lengths as constants.
  bool has_uniform_planes() const { return axis[X].uniform && axis[Y].uniform; }
  /// A plane of one row that is its own neighbour, as in a 2-D case.
  bool is_flat() const { return axis[Y].cells == 1 && axis[Y].wraps(); }

  template <bool UniformPlanes = false>
  HALOCLINE_HD Spacings spacings(Cell cell) const {
    return {axis[X].spacing<UniformPlanes>(cell[X]), axis[Y].spacing<UniformPlanes>(cell[Y]), axis[Z].spacing(cell[Z])};
  }
};

}  // namespace halocline
