// The fused kernel of a Runge-Kutta stage. See kernels/flow/sweep.hpp for the protocol.
#pragma once

#include "kernels/field_ops.hpp"
#include "kernels/flow/operators.hpp"
#include "kernels/tally.hpp"

namespace halocline {

/// The largest stability rate and steepness.
using RateTally = Tally<0, 2>;

template <class Real>
struct Force {
  std::array<OptionalField<Real>, 3> fields;  // absent where it is the same everywhere
  bool has_fields;

  HALOCLINE_HD Vec<Real> at(const Uniforms<Real>& uniforms, Index cell) const {
    Vec<Real> force;
    unrolled<3>([&](auto c) { force[c] = uniforms.force[c]; });
    if (has_fields || !on_gpu) unrolled<3>([&](auto c) { force[c] = fields[c].value_or(cell, force[c]); });
    return force;
  }
};

template <class Real>
struct Physics {
  Diffusion<Real> explicit_part;
  Diffusion<Real> implicit_part;
  Vec<Real> fastest;  // the larger of the explicit coefficients
  Vec<Real> buoyancy;
  Vec<Real> unopposed;  // the buoyancy's direction, on axes along which nothing holds the fluid

  /// The explicit part of component C's rate of change, before the projection.
  template <int C, bool Heated>
  HALOCLINE_HD Real tendency(const Neighbourhood<Real>& u, const Spacings<Real>& h, const Vec<Real>& force) const {
    Real sum = transport<C>(u, h, explicit_part);
    if constexpr (C != Temperature) sum += force[C];
    // The same mean as advection takes, so that the work of buoyancy is the potential energy released.
    if constexpr (C != Temperature && Heated) sum += buoyancy[C] / 2 * (u(Temperature) + u(Temperature, unit(C)));
    return sum;
  }

  template <bool Heated>
  HALOCLINE_HD RateTally rates(const Neighbourhood<Real>& u, const Spacings<Real>& h) const {
    return {{stability_rate(u, h, fastest), Heated ? steepness(u, h, unopposed) : 0}};
  }
};

/// out = q + dt (gamma F + zeta F_before) for every component q. With implicit diffusion, that is the right-hand side
/// of its solve, and also takes the explicit share of it, the last pressure and the bulk force.
template <class Real, int Stage, bool Heated, bool Implicit>
struct RungeKuttaStage {
  static constexpr int components = Heated ? 4 : 3;
  static constexpr int pressure = components;
  static constexpr int fields = components + (Implicit ? 1 : 0);
  static constexpr bool is_first = Stage == 0;
  static constexpr bool is_last = Stage == stage_count - 1;
  /// The last stage also finds the rates from which the next step takes its dt.
  using Totals = std::conditional_t<is_last, RateTally, NoTally>;
  using Values = std::array<Real, components>;

  Components<Real> out;
  Components<Real> tendency;
  Force<Real> force;
  Physics<Real> physics;

  static constexpr int loaded_fields = is_first ? 0 : components;
  HALOCLINE_HD const Real* loaded_field(int n) const { return tendency[n]; }

  HALOCLINE_HD Values load(Index cell) const {
    Values before{};
    if constexpr (!is_first) unrolled<components>([&](auto c) { before[c] = tendency[c][cell]; });
    return before;
  }

  HALOCLINE_HD Totals operator()(const Neighbourhood<Real>& u, const Spacings<Real>& h, const Uniforms<Real>& uniforms,
                                 Index cell, const Values& before) const {
    constexpr StageWeights weights = weights_of(Stage);
    const Vec<Real> given = force.at(uniforms, cell);
    Values now;
    Values next;
    unrolled<components>([&](auto component) {
      constexpr int c = component;
      now[c] = physics.template tendency<c, Heated>(u, h, given);
      Real slope = static_cast<Real>(weights.gamma) * now[c];
      if constexpr (!is_first) slope += static_cast<Real>(weights.zeta) * before[c];
      if constexpr (Implicit) slope += static_cast<Real>(weights.alpha()) * spreading<c>(u, h, physics.implicit_part);
      if constexpr (Implicit && c != Temperature) {
        const Real gradient = (u(pressure, unit(c)) - u(pressure)) * h[c].inv_gap;
        slope += static_cast<Real>(weights.span()) * (uniforms.bulk_force[c] - gradient);
      }
      next[c] = u(c) + uniforms.dt * slope;
    });
    unrolled<components>([&](auto c) {
      out[c][cell] = next[c];
      if constexpr (!is_last) tendency[c][cell] = now[c];
    });
    if constexpr (is_last) return physics.template rates<Heated>(u, h);
    return {};
  }
};

}  // namespace halocline
