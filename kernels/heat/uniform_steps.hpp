// Explicit steps of a uniform solid on a uniform grid, several in each pass over memory.
#pragma once

#include <cmath>

#include "kernels/grid_view.hpp"
#include "kernels/tally.hpp"

namespace halocline {

inline constexpr int max_steps_per_pass = 4;

/// The volume integral of the temperature.
using HeatContent = Tally<1, 0>;

/// One forward Euler step. It is spelled with fma, so that no bit depends on how the steps are grouped into passes.
/// It comes in three parts, as a march through z meets the plane below a cell, its own, and the one above.
template <class Real>
struct UniformStep {
  /// In single precision only differences will do: weighted sums would round a constant temperature away.
  static constexpr bool in_differences = sizeof(Real) < sizeof(double);

  std::array<Ends, 3> axis;
  Vec<Real> weight;  // of a neighbour
  Real own_weight;
  Real heating;  // by the source
  std::array<Real, face_count> mirror;
  std::array<Real, face_count> offset;
  double volume;  // of a cell

  struct Unfinished {
    Real own;
    Real sum;
  };

  HALOCLINE_HD bool is_flat() const { return axis[Y].cells == 1 && axis[Y].wraps(); }

  /// The cell behind a wall.
  HALOCLINE_HD Real behind(Face face, Real inner) const {
    return std::fma(mirror[face.index()], inner, offset[face.index()]);
  }

  HALOCLINE_HD Real begin(Real below) const { return in_differences ? below : std::fma(weight[Z], below, heating); }

  HALOCLINE_HD Unfinished go_on(Real begun, Real own, Real west, Real east, Real south, Real north) const {
    const auto pair = [&](Real a, Real b) { return in_differences ? (a - own) + (b - own) : a + b; };
    const Real sum = in_differences ? std::fma(weight[Z], begun - own, heating) : std::fma(own_weight, own, begun);
    return {own, std::fma(weight[X], pair(west, east), std::fma(weight[Y], pair(south, north), sum))};
  }

  HALOCLINE_HD Real finish(Unfinished cell, Real above) const {
    return in_differences ? cell.own + std::fma(weight[Z], above - cell.own, cell.sum)
                          : std::fma(weight[Z], above, cell.sum);
  }
};

/// Writes `planes` of `to`, and reads `from` as many planes to either side as there are steps. The integral of what it
/// writes rides along, as in kernels/loops.hpp.
template <class Real>
void take_steps(Cpu& cpu, const UniformStep<Real>& step, int steps, const Real* from, Real* to, Range planes,
                HeatContent* totals);
template <class Real>
void take_steps(Gpu& gpu, const UniformStep<Real>& step, int steps, const Real* from, Real* to, Range planes,
                HeatContent* totals);

}  // namespace halocline
