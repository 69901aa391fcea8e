// What a sweep over the corrected velocity can do in each cell. See kernels/sweep.hpp for the protocol.
#pragma once

#include "kernels/flow/momentum.hpp"
#include "kernels/tally.hpp"

namespace halocline {

// The two kinds of force per unit mass.
struct UniformForce {
  Vec3 value;

  HALOCLINE_HD double at(int component, Index /*cell*/) const { return value[component]; }
};

struct ForceField {
  VectorField value;

  HALOCLINE_HD double at(int component, Index cell) const { return read_only(value[component] + cell); }
};

using RateTally = Tally<0, 1>;

/// Stage 0, 1 or 2 of Wray's low-storage Runge-Kutta scheme: out = u + dt (gamma F + zeta F_before).
template <int Stage, class Force>
struct RungeKuttaStage {
  static constexpr double gamma = Stage == 0 ? 8.0 / 15 : Stage == 1 ? 5.0 / 12 : 3.0 / 4;
  static constexpr double zeta = Stage == 0 ? 0 : Stage == 1 ? -17.0 / 60 : -5.0 / 12;
  static constexpr bool is_first = Stage == 0;
  static constexpr bool is_last = Stage == 2;
  /// The last stage also finds the rate from which the next step takes its dt.
  using Totals = std::conditional_t<is_last, RateTally, NoTally>;

  VectorField out;
  VectorField tendency;
  Force force;
  double viscosity;
  const double* dt;

  struct Loaded {
    Vec3 before;
    double dt;
  };

  HALOCLINE_HD void anticipate(Index cell) const {
    if constexpr (!is_first) unrolled<3>([&](auto c) { prefetch(tendency[c] + cell); });
  }

  HALOCLINE_HD Loaded load(Index cell) const {
    Loaded loaded{{}, read_only(dt)};
    if constexpr (!is_first) unrolled<3>([&](auto c) { loaded.before[c] = tendency[c][cell]; });
    return loaded;
  }

  HALOCLINE_HD Totals operator()(const Neighbourhood& u, const Spacings& h, Index cell, const Loaded& loaded) const {
    Totals totals;
    if constexpr (is_last) totals.value[0] = stability_rate(u, h, viscosity);
    Vec3 now;
    unrolled<3>([&](auto c) { now[c] = acceleration<decltype(c)::value>(u, h, viscosity) + force.at(c, cell); });
    const Vec3 start = upper_faces(u);
    unrolled<3>([&](auto c) {
      const double slope = is_first ? gamma * now[c] : gamma * now[c] + zeta * loaded.before[c];
      out[c][cell] = start[c] + loaded.dt * slope;
      if constexpr (!is_last) tendency[c][cell] = now[c];
    });
    return totals;
  }
};

/// The base of an operation that reads the velocity alone.
struct LoadsNothing {
  struct Nothing {};
  HALOCLINE_HD static void anticipate(Index /*cell*/) {}
  HALOCLINE_HD static Nothing load(Index /*cell*/) { return {}; }
};

/// The volume integrals and maxima that a run reports.
struct MeasureFlow : LoadsNothing {
  enum Entry { momentum_x, momentum_y, momentum_z, energy, dissipation, max_divergence, max_rate };
  using Totals = Tally<5, 2>;

  double viscosity;

  HALOCLINE_HD Totals operator()(const Neighbourhood& u, const Spacings& h, Index /*cell*/, Nothing /*none*/) const {
    Totals totals;
    unrolled<3>([&](auto c) {
      totals.value[momentum_x + c] = u(c) * face_volume(h, c);
      totals.value[energy] += 0.5 * u(c) * u(c) * face_volume(h, c);
    });
    totals.value[dissipation] = viscosity * integrated_squared_gradient(u, h);
    totals.value[max_divergence] = std::abs(divergence(lower_faces(u), upper_faces(u), h));
    totals.value[max_rate] = stability_rate(u, h, viscosity);
    return totals;
  }
};

/// Writes the corrected velocity out, on the faces or averaged to the cell centres.
struct SampleVelocity : LoadsNothing {
  using Totals = NoTally;

  VectorField out;
  bool at_centres;

  HALOCLINE_HD Totals operator()(const Neighbourhood& u, const Spacings& /*h*/, Index cell, Nothing /*none*/) const {
    const Vec3 lower = lower_faces(u);
    const Vec3 upper = upper_faces(u);
    unrolled<3>([&](auto c) { out[c][cell] = at_centres ? 0.5 * (lower[c] + upper[c]) : upper[c]; });
    return {};
  }
};

}  // namespace halocline
