#include "solver/run/progress.hpp"

#include <utility>

#include "solver/run/console.hpp"

namespace halocline {

void Progress::report(const Clock& clock) {
  constexpr double seconds_between_reports = 2;
  if (time_.dt && *time_.dt * clock.rate > 1 && !std::exchange(has_warned_of_dt_, true)) {
    say(world_, "Warning: at step {}, time.dt is above {:.3g}, the largest step that is sure to be stable", clock.step,
        1 / clock.rate);
  }
  // The first steps say little of a flow that starts at rest, and later ones change slowly.
  if (!time_.dt && (clock.step >= next_advice_step_ || time_.is_reached(clock)) && next_advice_step_ > 0) {
    const std::string advice = model_.advice();
    if (!advice.empty()) say(world_, "{}", advice);
    next_advice_step_ = advice.empty() ? 2 * clock.step : 0;
  }
  if (since_report_.seconds() < seconds_between_reports) return;
  since_report_ = {};
  if (time_.is_absent) return say(world_, "iteration {:<6} error {:.3g}", clock.step, clock.change);
  say(world_, "step {:<9} time {:<12.6g} dt {:<10.4g}{}", clock.step, clock.time, clock.dt,
      clock.change < unlimited ? fmt::format(" change {:.3g}", clock.change) : "");
}

}  // namespace halocline
