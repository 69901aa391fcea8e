// Operations on stored fields, cell by cell. See kernels/sweep.hpp for the protocol.
#pragma once

#include "kernels/flow/momentum.hpp"
#include "kernels/tally.hpp"

namespace halocline {

using MomentumTally = Tally<3, 0>;

/// The divergence of a stored vector field, which is the source of the pressure equation.
/// The field's volume integral rides along, for holding the bulk velocity.
struct Divergence {
  using Totals = MomentumTally;

  VectorField field;
  double* out;

  HALOCLINE_HD Totals operator()(const GridView& grid, const Spacings& h, Cell cell, Cell below) const {
    const Index here = grid.offset(cell);
    Totals totals;
    Vec3 lower;
    Vec3 upper;
    unrolled<3>([&](auto d) {
      Cell neighbour = cell;
      neighbour[d] = below[d];
      // Nothing crosses a wall, whatever is stored on it. A factor vectorises where a branch would not.
      lower[d] = read_only(field[d] + grid.offset(neighbour)) * !grid.axis[d].is_below_wall(cell[d] - 1);
      upper[d] = read_only(field[d] + here) * !grid.axis[d].is_above_wall(cell[d] + 1);
      totals.value[d] = upper[d] * face_volume(h, d);
    });
    out[here] = divergence(lower, upper, h);
    return totals;
  }
};

/// The volume integral of a field at the cell centres.
struct Integral {
  using Totals = Tally<1, 0>;

  const double* field;

  HALOCLINE_HD Totals operator()(const GridView& grid, const Spacings& h, Cell cell, Cell /*below*/) const {
    return {{read_only(field + grid.offset(cell)) * volume(h)}};
  }
};

}  // namespace halocline
