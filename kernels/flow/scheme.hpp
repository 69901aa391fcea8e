// The weights of the time scheme, and the scalars that it keeps on the device.
#pragma once

#include "kernels/clock.hpp"

namespace halocline {

/// A stage adds dt (gamma F + zeta F_before + alpha D + beta D_after), with D the implicit part of the diffusion and F
/// the rest. The first two are Wray's weights. The others are those of Spalart, Moser and Rogers 1991, which, unlike
/// Crank-Nicolson, damp the stiffest modes.
struct StageWeights {
  double gamma;
  double zeta;
  double beta;
  double end;  // as a part of the step

  HALOCLINE_HD constexpr double span() const { return gamma + zeta; }
  HALOCLINE_HD constexpr double alpha() const { return span() - beta; }
};

inline constexpr int stage_count = 3;

HALOCLINE_HD constexpr StageWeights weights_of(int stage) {
  if (stage == 0) return {8.0 / 15, 0, 37.0 / 160, 8.0 / 15};
  if (stage == 1) return {5.0 / 12, -17.0 / 60, 5.0 / 24, 2.0 / 3};
  return {3.0 / 4, -5.0 / 12, 1.0 / 6, 1};
}

/// How far the stability region of a third-order Runge-Kutta step reaches along each axis of the complex plane.
inline constexpr double advection_limit = 1.7320508075688772;
inline constexpr double diffusion_limit = 2.51;

struct FlowControl {
  Clock clock;
  std::array<double, stage_count> stage_end{};  // times
  // Of each stage, were the step not cut short: a sliver of a step would turn round-off into pressure.
  std::array<double, stage_count> inv_duration{};
  Vec3 force{};       // the part that is the same everywhere
  Vec3 shift{};       // added to the stored velocity, to hold its mean
  Vec3 bulk_force{};  // holds it too, in the predictor: after an implicit solve, a whole shift would make walls slip
  Vec3 impulse{};     // of those two, in the latest step
};

/// What every cell of a sweep reads of the control.
template <class Real>
struct Uniforms {
  Vec<Real> shift;
  Real dt;
  Vec<Real> force;
  Vec<Real> bulk_force;

  Uniforms() = default;
  HALOCLINE_HD explicit Uniforms(const FlowControl& control)
      : shift(rounded<Real>(control.shift)),
        dt(static_cast<Real>(control.clock.dt)),
        force(rounded<Real>(control.force)),
        bulk_force(rounded<Real>(control.bulk_force)) {}
};

}  // namespace halocline
