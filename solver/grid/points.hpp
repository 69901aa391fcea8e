// Where a field or a table has its values, and formulas sampled there.
#pragma once

#include <optional>

#include "solver/case/formula.hpp"
#include "solver/grid/field_set.hpp"

namespace halocline {

/// The places of one component in the whole grid, or on one face of the box: a tensor product, laid out as a field is.
struct Points {
  /// Any component but a velocity lies at the cell centres.
  Points(const Grid& grid, int component, std::optional<Face> face = std::nullopt);

  /// Leaves one point, for a formula that is the same at all.
  Points& collapse();

  int count(int axis) const { return static_cast<int>(coordinates[axis].size()); }

  std::array<std::vector<double>, 3> coordinates;
  /// The axis whose last point lies on a wall, where it has no meaning.
  std::optional<int> walled_axis;
};

/// A rank's part of a table on a face of the box. Where the face cuts the slabs, it has ghost rows as a field has.
FieldLayout table_layout(const Grid& grid, const Slab& slab, Face face);

/// A formula at some time, and zero on the walled axis's last point. The source throws BadInput at a
/// value that is not finite, and refers to the formula and the grid.
PlaneSource sample(const Formula& formula, const Grid& grid, const Points& points, double time = 0);

/// Throws BadInput.
[[noreturn]] void refuse_value(const Formula& formula, const char* allowed, double value, const Grid& grid,
                               const Variables& at);

}  // namespace halocline
