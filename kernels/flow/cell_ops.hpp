// Operations on stored fields, cell by cell. See kernels/loops.hpp for the protocol.
#pragma once

#include "kernels/field_ops.hpp"
#include "kernels/flow/operators.hpp"

namespace halocline {

using MomentumTally = Tally<3, 0>;

/// The divergence of a stored vector field, but for what crosses the faces of the box.
/// The field's volume integral rides along, for holding the bulk velocity.
template <class Real>
struct Divergence {
  using Totals = MomentumTally;

  Components<Real> field;
  Real* out;

  HALOCLINE_HD Totals operator()(const GridView<Real>& grid, const Spacings<Real>& h, const Site& site) const {
    const Index here = grid.offset(site.cell);
    Totals totals;
    Vec<Real> lower;
    Vec<Real> upper;
    unrolled<3>([&](auto d) {
      // What is stored on a wall has no meaning. A factor vectorises where a branch would not.
      lower[d] = read_only(field[d] + grid.offset(site.lower(d))) * !grid.axis[d].is_below_wall(site.cell[d] - 1);
      upper[d] = read_only(field[d] + here) * !grid.axis[d].is_above_wall(site.cell[d] + 1);
      totals.value[d] = upper[d] * face_volume(h, d);
    });
    out[here] = divergence(lower, upper, h);
    return totals;
  }
};

/// Adds to the pressure what a stage's projection stands for: (potential - beta dt viscosity laplace(potential)) over
/// the stage's duration, with the Laplacian along the implicit axes, from FirstAxis on.
template <class Real, int FirstAxis>
struct UpdatePressure {
  using Totals = NoTally;

  const Real* potential;
  Real* pressure;
  const double* inv_duration;
  Real rotation;  // viscosity beta / span

  HALOCLINE_HD Totals operator()(const GridView<Real>& grid, const Spacings<Real>& h, const Site& site) const {
    const Index here = grid.offset(site.cell);
    const Real value = read_only(potential + here);
    Real laplacian = 0;
    unrolled<3 - FirstAxis>([&](auto n) {
      constexpr int d = FirstAxis + n;
      laplacian +=
          h[d].inv_width * ((read_only(potential + grid.offset(site.upper(d))) - value) * h[d].inv_gap -
                            (value - read_only(potential + grid.offset(site.lower(d)))) * h[d].inv_previous_gap);
    });
    pressure[here] =
        read_only(pressure + here) + value * static_cast<Real>(read_only(inv_duration)) - rotation * laplacian;
    return {};
  }
};

/// The mean potential that a source will give beside each face of the box, less the mean of the box. No solve is
/// needed: plane means obey a 1-D equation, whose Green's functions are the weights.
template <class Real>
struct PressureMoments {
  using Totals = Tally<face_count, 0>;

  const Real* source;
  std::array<const double*, face_count> weights;  // along the face's axis

  HALOCLINE_HD Totals operator()(const GridView<Real>& grid, const Spacings<Real>& h, const Site& site) const {
    const double amount = read_only(source + grid.offset(site.cell)) * volume(h);
    Totals totals;
    unrolled<face_count>([&](auto f) { totals.value[f] = amount * read_only(weights[f] + site.cell[f / 2]); });
    return totals;
  }
};

}  // namespace halocline
