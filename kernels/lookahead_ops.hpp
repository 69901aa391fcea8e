// Operations that keep dt short enough for a formula of time. See kernels/loops.hpp for the protocol.
#pragma once

#include "kernels/clock.hpp"
#include "kernels/program.hpp"
#include "kernels/tally.hpp"

namespace halocline {

/// Looks at a formula over the next two steps, at scattered points of a box.
struct ProbeFormula {
  enum Entry { bend, range, magnitude };
  using Totals = Tally<0, 3>;

  Program formula;
  Vec3 corner;
  Vec3 extent;
  const Clock* clock;
  StepRule rule;

  HALOCLINE_HD Totals operator()(Index point) const {
    // Irrational fractions, which no period of the formula can match.
    const Vec3 stride{0.8191725133961645, 0.6710436067037893, 0.5497004779019703};
    constexpr double inner = 0.3819660112501051;
    const std::array<double, 9> steps{0, inner, 1, 1 + inner, 2, -12.91, -6.73, 6.17, 13.71};

    std::array<double, 4> at{};
    unrolled<3>([&](auto d) { at[d] = corner[d] + extent[d] * std::fmod(0.5 + point * stride[d], 1.0); });
    const double dt = clock->next_allowed_dt(rule);
    std::array<double, 9> value{};
    Totals totals;
    for (int n = 0; n < 9; ++n) {
      at.back() = std::fmax(0.0, clock->time + steps[n] * dt);
      value[n] = formula(at);
      // A formula need not be finite past the end of the run, and fmax drops a NaN.
      if (std::isinf(value[n])) value[n] = NAN;
      totals.value[range] = std::fmax(totals.value[range], std::abs(value[n] - value[0]));
      if (n < 5) totals.value[magnitude] = std::fmax(totals.value[magnitude], std::abs(value[n]));
    }
    const auto off_chord = [&](int n) {
      return std::abs(value[n + 1] - (1 - inner) * value[n] - inner * value[n + 2]);
    };
    // A jump or a kink shows in one step alone, and no dt would resolve it.
    if (!std::isnan(off_chord(0) + off_chord(2))) totals.value[bend] = std::fmin(off_chord(0), off_chord(2));
    return totals;
  }
};

/// Raises the clock's rate, so that the next step follows a probed formula and is stable for what it sets moving.
struct HeedFormula {
  /// How far a step's chord may pass from the formula, as a part of its range: some 30 steps for a period.
  static constexpr double tolerance = 0.003;

  ProbeFormula::Totals* probed;
  Clock* clock;
  StepRule rule;
  double rate_per_speed;
  double squared_rate_per_force;

  HALOCLINE_HD void operator()(Index /*item*/) const {
    const auto [bend, range, magnitude] = probed->value;
    *probed = {};
    if (clock->diverged) return;
    // The magnitude keeps round-off in a steady value from counting as change.
    const double resolving =
        bend == 0 ? 0 : std::sqrt(bend / (tolerance * (range + 1e-6 * magnitude))) / clock->next_allowed_dt(rule);
    const double moving = rate_per_speed * magnitude + std::sqrt(squared_rate_per_force * magnitude);
    clock->rate = std::fmax(clock->rate, std::fmax(resolving, moving));
  }
};

}  // namespace halocline
