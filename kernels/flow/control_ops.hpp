// The updates of a flow's scalar state, each run by one thread between the sweeps.
#pragma once

#include "kernels/flow/cell_ops.hpp"
#include "kernels/flow/stage.hpp"

namespace halocline {

/// `buoyancy` is its magnitude.
HALOCLINE_HD double combined_rate(const RateTally& rates, double buoyancy) {
  // Without buoyancy, nothing else would show that the temperature has blown up.
  constexpr double absurd_steepness = 1e30;
  const auto [flow, steepness] = rates.value;
  return steepness < absurd_steepness ? flow + std::sqrt(buoyancy * steepness) / advection_limit : unlimited;
}

struct BeginStep {
  FlowControl* control;
  StepRule rule;

  HALOCLINE_HD void operator()(Index /*item*/) const {
    Clock& clock = control->clock;
    clock.begin_step(rule);
    unrolled<stage_count>([&](auto n) {
      // The last is the clock's next time to the bit, since that is all that a restart knows.
      control->stage_end[n] = n == stage_count - 1 ? clock.next_time(rule) : clock.time + weights_of(n).end * clock.dt;
      control->inv_duration[n] = 1 / (weights_of(n).span() * clock.allowed_dt);
    });
    control->impulse = {};
  }
};

struct EndStep {
  FlowControl* control;
  StepRule rule;
  double buoyancy;
  GatheredTally<RateTally> rates;

  HALOCLINE_HD void operator()(Index /*item*/) const {
    control->clock.end_step(rule, combined_rate(rates.take(), buoyancy));
  }
};

/// Why a projection is made. It says what becomes of the shifts that hold a bulk velocity or balance the outlets.
struct Purpose {
  enum Kind {
    shift,         // they are applied
    carry,         // they are applied, and update the forces of the predictor, with implicit diffusion
    start_forces,  // the field is an acceleration, and they become those forces
    observe        // the field is an acceleration, and no state changes
  };
  Kind kind = shift;
  int stage = 0;

  HALOCLINE_HD bool is_of_velocity() const { return kind == shift || kind == carry; }

  HALOCLINE_HD void update(double& force, double by, const FlowControl& control) const {
    if (kind == carry) force += by * control.inv_duration[stage];
    if (kind == start_forces) force = by;
  }
};

/// A gradient has no mean along a periodic axis, so the shift can be found from the predicted velocity.
struct HoldBulkVelocity {
  FlowControl* control;
  GatheredTally<MomentumTally> momentum;
  std::array<bool, 3> is_held;
  Vec3 target;
  double domain_volume;
  Purpose purpose;

  HALOCLINE_HD void operator()(Index /*item*/) const {
    const MomentumTally total = momentum.take();
    unrolled<3>([&](auto c) {
      if (!is_held[c]) return;
      const double shift = (purpose.is_of_velocity() ? target[c] : 0) - total.value[c] / domain_volume;
      if (purpose.is_of_velocity()) {
        control->shift[c] = shift;
        control->impulse[c] += shift + control->bulk_force[c] * weights_of(purpose.stage).span() * control->clock.dt;
      }
      purpose.update(control->bulk_force[c], shift, *control);
    });
  }
};

}  // namespace halocline
