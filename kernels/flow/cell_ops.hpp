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

  struct Faces {
    Vec<Real> lower;
    Vec<Real> upper;
  };

  /// What the cells of a row share.
  struct Row {
    Vec<const Real*> lower;
    Vec<const Real*> upper;
    // 0 on a wall, where what is stored has no meaning, and else 1. A factor vectorises where a branch would not.
    Vec<Real> is_lower_open;
    Vec<Real> is_upper_open;

    /// Apart from `value`, so that a GPU thread can have the loads of several cells in flight.
    HALOCLINE_HD Faces load(int i, int below) const {
      Faces stored;
      unrolled<3>([&](auto d) {
        stored.lower[d] = read_only(lower[d] + (d == X ? below : i));
        stored.upper[d] = read_only(upper[d] + i);
      });
      return stored;
    }

    HALOCLINE_HD Real value(Faces u, const Ends& x, int i, const Spacings<Real>& h, Totals& totals) const {
      unrolled<3>([&](auto d) {
        u.lower[d] *= d == X ? !x.is_below_wall(i - 1) : is_lower_open[d];
        u.upper[d] *= d == X ? !x.is_above_wall(i + 1) : is_upper_open[d];
        totals.value[d] += u.upper[d] * face_volume(h, d);
      });
      return divergence(u.lower, u.upper, h);
    }
  };

  HALOCLINE_HD Row row(const GridView<Real>& grid, Site site) const {
    site.cell[X] = site.below[X] = 0;
    Row row;
    unrolled<3>([&](auto d) {
      row.lower[d] = opaque(field[d] + grid.offset(site.lower(d)));
      row.upper[d] = opaque(field[d] + grid.offset(site.cell));
      row.is_lower_open[d] = !grid.axis[d].is_below_wall(site.cell[d] - 1);
      row.is_upper_open[d] = !grid.axis[d].is_above_wall(site.cell[d] + 1);
    });
    return row;
  }

  HALOCLINE_HD Totals operator()(const GridView<Real>& grid, const Spacings<Real>& h, const Site& site) const {
    Totals totals;
    const Row cells = row(grid, site);
    const int i = site.cell[X];
    out[grid.offset(site.cell)] = cells.value(cells.load(i, site.below[X]), grid.axis[X], i, h, totals);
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
