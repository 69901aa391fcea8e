// Explicit steps of a uniform solid, several in each pass over memory.
#pragma once

#include <cmath>

#include "kernels/grid_view.hpp"
#include "kernels/tally.hpp"

namespace halocline {

inline constexpr int max_steps_per_pass = 4;

/// The volume integral of the temperature.
using HeatContent = Tally<1, 0>;

/// The base of a Step, which is a ConstantStep or a TabulatedStep.
///
/// A Step is forward Euler, spelled with fma, so that no bit depends on how the steps are grouped into passes. It comes
/// in three parts, as a march through z meets the plane below a cell, its own, and the one above: begin, go_on and
/// finish. They are told the step's number `s` in the pass, and the stored cell. Its walls give a GhostCell at any
/// point.
struct PassGrid {
  std::array<Ends, 3> axis;
  double volume;  // of a cell, where all are alike

  HALOCLINE_HD bool is_flat() const { return axis[Y].is_flat(); }

  /// In a table on a face across that axis. Across z, it is the cell's place in its plane.
  HALOCLINE_HD int point(int normal, Cell cell) const {
    const int along = fast_axis(normal);
    return cell[slow_axis(normal)] * axis[along].cells + cell[along];
  }
};

/// The value behind a wall, from that before it.
template <class Real>
struct GhostCell {
  Real mirror;
  Real offset;

  HALOCLINE_HD Real operator()(Real inner) const { return std::fma(mirror, inner, offset); }
};

/// A cell and its neighbours in its plane.
template <class Real>
struct Cross {
  Real own;
  Real west;
  Real east;
  Real south;
  Real north;
};

/// Writes `planes` of `to`, and reads `from` as many planes to either side as there are steps. The integral of what it
/// writes rides along, as in kernels/loops.hpp.
template <class Step, class Real>
void take_steps(Cpu& cpu, const Step& step, int steps, const Real* from, Real* to, Range planes, HeatContent* totals);
template <class Step, class Real>
void take_steps(Gpu& gpu, const Step& step, int steps, const Real* from, Real* to, Range planes, HeatContent* totals);

}  // namespace halocline
