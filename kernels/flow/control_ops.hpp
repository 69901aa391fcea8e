// The scalar state of a flow and its updates, each run by one thread between the sweeps.
#pragma once

#include "kernels/clock.hpp"
#include "kernels/flow/cell_ops.hpp"
#include "kernels/flow/stencil_ops.hpp"

namespace halocline {

struct FlowControl {
  Clock clock;
  Vec3 shift{};    // added to the stored velocity, to hold its mean
  Vec3 impulse{};  // the shifts of the latest step, summed
};

struct BeginStep {
  FlowControl* control;
  StepRule rule;

  HALOCLINE_HD void operator()(Index /*item*/) const {
    control->clock.begin_step(rule);
    control->impulse = {};
  }
};

struct EndStep {
  FlowControl* control;
  StepRule rule;
  GatheredTally<RateTally> rates;

  HALOCLINE_HD void operator()(Index /*item*/) const { control->clock.end_step(rule, rates.take().value[0]); }
};

/// A gradient has no mean along a periodic axis, so the shift can be found from the predicted velocity.
struct HoldBulkVelocity {
  FlowControl* control;
  GatheredTally<MomentumTally> momentum;
  std::array<bool, 3> is_held;
  Vec3 target;
  double domain_volume;

  HALOCLINE_HD void operator()(Index /*item*/) const {
    const MomentumTally total = momentum.take();
    unrolled<3>([&](auto c) {
      control->shift[c] = is_held[c] ? target[c] - total.value[c] / domain_volume : 0;
      control->impulse[c] += control->shift[c];
    });
  }
};

}  // namespace halocline
