#pragma once

#include <cmath>

#include "kernels/heat/uniform_steps.hpp"

namespace halocline {

/// A step that is the same in every cell, and all through a pass. It reads no memory.
template <class Value>
struct ConstantStep : PassGrid {
  using Real = Value;
  /// In single precision only differences will do: weighted sums would round a constant temperature away.
  static constexpr bool in_differences = sizeof(Real) < sizeof(double);

  struct Wall {
    GhostCell<Real> ghost;

    HALOCLINE_HD GhostCell<Real> at(int /*s*/, int /*point*/) const { return ghost; }
  };

  Vec<Real> weight;  // of a neighbour
  Real own_weight;
  Real heating;  // by the source
  std::array<Wall, face_count> walls;

  struct Unfinished {
    Real own;
    Real sum;
  };

  HALOCLINE_HD void prefetch(Index /*at*/) const {}

  template <class Visit>
  HALOCLINE_HD void with_sources(int /*s*/, int /*k*/, Visit visit) const {
    visit([this](unsigned /*place*/) { return heating; });
  }

  /// A sum takes the source here, where it costs nothing.
  HALOCLINE_HD Real begin(Real below) const { return in_differences ? below : std::fma(weight[Z], below, heating); }

  HALOCLINE_HD Unfinished go_on(int /*s*/, Cell /*cell*/, Real begun, const Cross<Real>& t, Real source) const {
    const auto pair = [&](Real a, Real b) { return in_differences ? (a - t.own) + (b - t.own) : a + b; };
    const Real sum = in_differences ? std::fma(weight[Z], begun - t.own, source) : std::fma(own_weight, t.own, begun);
    return {t.own, std::fma(weight[X], pair(t.west, t.east), std::fma(weight[Y], pair(t.south, t.north), sum))};
  }

  HALOCLINE_HD Real finish(Unfinished cell, Real above) const {
    return in_differences ? cell.own + std::fma(weight[Z], above - cell.own, cell.sum)
                          : std::fma(weight[Z], above, cell.sum);
  }
};

}  // namespace halocline
