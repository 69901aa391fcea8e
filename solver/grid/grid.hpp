// The whole tensor-product grid, on the host.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "comm/slab.hpp"
#include "kernels/portable.hpp"

namespace halocline {

/// The two points of an axis around a position, and the weight of the upper one. One may be behind a wall.
struct Bracket {
  std::array<int, 2> points;
  double weight;
};

struct Axis {
  /// One more than there are cells. By default, the single periodic cell that a 2-D case has along Y.
  std::vector<double> faces{0, 1};
  bool periodic = true;
  bool uniform = true;
  bool symmetric = true;  // about its middle

  int cells() const { return static_cast<int>(faces.size()) - 1; }
  double length() const { return faces.back() - faces.front(); }
  /// Of cell i's upper face, or else of its centre.
  double position(int i, bool on_face) const { return on_face ? faces[i + 1] : 0.5 * (faces[i] + faces[i + 1]); }
  /// The cell that stands for any i: its periodic image, or the last before a wall.
  int source(int i) const { return periodic ? (i % cells() + cells()) % cells() : std::clamp(i, 0, cells() - 1); }
  /// Any i: a cell behind a wall mirrors the one before it. Periodic axes are uniform.
  double width(int i) const;
  /// The distance from centre i to centre i + 1.
  double gap(int i) const { return 0.5 * (width(i) + width(i + 1)); }
  double min_width() const;
  /// For a place in the box. A face between two cells belongs to the upper.
  int cell_at(double place) const;
  Bracket bracket(double place, bool on_faces) const;
  /// Of the cell at the low (0) or high (1) end.
  double end_width(int end) const { return width(end * (cells() - 1)); }
  /// Nothing can vary along a single periodic cell.
  bool is_flat() const { return periodic && cells() == 1; }

  /// Equal but for round-off.
  bool matches(const Axis& other) const;
};

/// A 2-D case lies in X and Z, so that slabs always cut Z. Its user knows Z as "y".
struct Grid {
  std::array<Axis, 3> axes;
  int dimensions = 3;

  bool is_uniform() const { return std::ranges::all_of(axes, &Axis::uniform); }

  /// The axes that the user knows, in their order.
  std::vector<int> named_axes() const { return dimensions == 3 ? std::vector{X, Y, Z} : std::vector{X, Z}; }
  std::string axis_name(int axis) const { return {"xyz"[place_of(axis)]}; }
  std::string component_name(int c) const { return c == Temperature ? "T" : std::string{"uvw"[place_of(c)]}; }
  std::string face_name(Face face) const { return axis_name(face.axis) + (face.end == 0 ? "_min" : "_max"); }
  /// Those of the axes that are not periodic.
  std::vector<Face> faces() const;
  double area(Face face) const { return volume() / axes[face.axis].length(); }

  Index cells() const { return Index{plane_size()} * axes[Z].cells(); }
  int plane_size() const { return axes[X].cells() * axes[Y].cells(); }
  double volume() const { return axes[X].length() * axes[Y].length() * axes[Z].length(); }
  Slab slab(int rank, int ranks) const { return {axes[Z].cells(), axes[Z].periodic, rank, ranks}; }

  bool matches(const Grid& other) const;

 private:
  int place_of(int axis) const { return axis == Z ? dimensions - 1 : axis; }
};

}  // namespace halocline
