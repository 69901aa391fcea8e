// Where a field or a table has its values.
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
  /// Of the point `offset` past the start of a plane.
  Variables place(int plane, Index offset, double time) const;

  std::array<std::vector<double>, 3> coordinates;
  /// The axis whose last point lies on a wall, where it has no meaning.
  std::optional<int> walled_axis;
};

/// A rank's part of a table on a face of the box. Where the face cuts the slabs, it has ghost rows as a field has.
FieldLayout table_layout(const Grid& grid, const Slab& slab, Face face);

}  // namespace halocline
