// The sweeps that read a flow between steps. See kernels/flow/sweep.hpp for the protocol.
#pragma once

#include "kernels/flow/stage.hpp"

namespace halocline {

/// The base of an operation that reads the tile alone.
template <int Fields>
struct ReadsTile {
  static constexpr int fields = Fields;
  struct Nothing {};
  static constexpr int loaded_fields = 0;
  HALOCLINE_HD static Nothing load(Index /*cell*/) { return {}; }
};

/// The volume integrals and maxima that a run reports.
template <class Real>
struct MeasureFlow : ReadsTile<3> {
  enum Entry { momentum_x, momentum_y, momentum_z, energy, squared_gradients, max_divergence };
  using Totals = Tally<5, 1>;

  HALOCLINE_HD Totals operator()(const Neighbourhood<Real>& u, const Spacings<Real>& h, const Uniforms<Real>& /*all*/,
                                 Index /*cell*/, Nothing /*none*/) const {
    const Vec<Real> lower = lower_faces(u);
    const Vec<Real> upper = upper_faces(u);
    const double size = volume(h);
    Totals totals;
    unrolled<3>([&](auto c) {
      totals.value[momentum_x + c] = size / 2 * (lower[c] + upper[c]);
      totals.value[energy] += size / 4 * (lower[c] * lower[c] + upper[c] * upper[c]);
    });
    totals.value[squared_gradients] = size * squared_gradient(u, h);
    totals.value[max_divergence] = std::abs(divergence(lower, upper, h));
    return totals;
  }
};

/// What the last stage of a step finds, for any state and physics.
template <class Real, bool Heated>
struct MeasureRates : ReadsTile<Heated ? 4 : 3> {
  using Totals = RateTally;

  Physics<Real> physics;

  HALOCLINE_HD Totals operator()(const Neighbourhood<Real>& u, const Spacings<Real>& h, const Uniforms<Real>& /*all*/,
                                 Index /*cell*/, typename MeasureRates::Nothing /*none*/) const {
    return physics.template rates<Heated>(u, h);
  }
};

/// Writes the corrected velocity out, on the faces or averaged to the cell centres.
template <class Real>
struct SampleVelocity : ReadsTile<3> {
  using Totals = NoTally;

  Components<Real> out;
  bool at_centres;

  HALOCLINE_HD Totals operator()(const Neighbourhood<Real>& u, const Spacings<Real>& /*h*/,
                                 const Uniforms<Real>& /*all*/, Index cell, Nothing /*none*/) const {
    const Vec<Real> lower = lower_faces(u);
    const Vec<Real> upper = upper_faces(u);
    unrolled<3>([&](auto c) { out[c][cell] = at_centres ? (lower[c] + upper[c]) / 2 : upper[c]; });
    return {};
  }
};

}  // namespace halocline
