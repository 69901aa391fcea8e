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
    const Vec<Real> centre = at_centre(u);
    const Vec<Real> upper = upper_faces(u);
    unrolled<3>([&](auto c) { out[c][cell] = at_centres ? centre[c] : upper[c]; });
    return {};
  }
};

/// Writes the acceleration but for the pressure's part, and beside it the velocity at the cell centres.
template <class Real, bool Heated>
struct SampleAcceleration : ReadsTile<Heated ? 4 : 3> {
  using Totals = NoTally;

  Components<Real> acceleration;
  Components<Real> velocity;
  Force<Real> force;
  Physics<Real> physics;

  HALOCLINE_HD Totals operator()(const Neighbourhood<Real>& u, const Spacings<Real>& h, const Uniforms<Real>& uniforms,
                                 Index cell, typename SampleAcceleration::Nothing /*none*/) const {
    const Vec<Real> given = force.at(uniforms, cell);
    const Vec<Real> centre = at_centre(u);
    Vec<Real> rate;
    unrolled<3>([&](auto c) { rate[c] = physics.template tendency<c, Heated>(u, h, given); });
    unrolled<3>([&](auto c) {
      acceleration[c][cell] = rate[c];
      velocity[c][cell] = centre[c];
    });
    return {};
  }
};

/// Writes the vorticity's components and then Q, at the cell centres. Q is half of what the squared rate of rotation
/// exceeds that of strain by.
template <class Real>
struct SampleRotation : ReadsTile<3> {
  using Totals = NoTally;
  static constexpr int q = 3;

  std::array<Real*, 4> out;  // null where it is not wanted
  Real handedness;           // of the user's axes

  HALOCLINE_HD Totals operator()(const Neighbourhood<Real>& u, const Spacings<Real>& h, const Uniforms<Real>& /*all*/,
                                 Index cell, Nothing /*none*/) const {
    const Vec<Vec<Real>> g = velocity_gradient(u, h);
    std::array<Real, 4> values{};
    unrolled<3>([&](auto c) {
      constexpr int a = (c + 1) % 3;
      constexpr int b = (c + 2) % 3;
      values[c] = handedness * (g[b][a] - g[a][b]);
      values[q] -= g[c][c] * g[c][c] / 2 + g[a][b] * g[b][a];
    });
    unrolled<4>([&](auto n) {
      if (out[n] != nullptr) out[n][cell] = values[n];
    });
    return {};
  }
};

}  // namespace halocline
