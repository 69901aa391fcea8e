#include "solver/run/schedule.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace halocline {
namespace {

/// Bounds how late the host sees a blow-up, or output that is due by the minute.
constexpr Index max_queued_steps = 16;

/// Whole intervals gone by. The margin lets 3 steps of 0.1 reach 0.3 whichever way they round.
double intervals_done(const Cadence& cadence, const Clock& clock) {
  constexpr double margin = 1e-13;
  return cadence.unit == Cadence::Unit::steps ? std::floor(static_cast<double>(clock.step) / cadence.interval)
                                              : std::floor(clock.time / cadence.interval * (1 + margin));
}

/// The fewest steps in which `target` could be reached, were dt to grow as fast as it may.
Index fewest_steps_to(double target, const Time& time, const Clock& clock) {
  const double growth = time.dt ? 1 : max_dt_growth;
  double dt = time.dt.value_or(clock.allowed_dt);
  if (dt == 0) return 1;  // before the first step
  double remaining = target - clock.time;
  for (Index steps = 1; steps < max_queued_steps; ++steps) {
    dt *= growth;
    remaining -= dt;
    if (remaining < 0.01 * dt) return steps;
  }
  return max_queued_steps;
}

}  // namespace

bool came_due(const Cadence& cadence, const Clock& before, const Clock& now) {
  return cadence.follows_clock() && intervals_done(cadence, now) > intervals_done(cadence, before);
}

bool Timetable::comes_due(const Clock& clock) {
  if (!is_on() || cadence_.unit == Cadence::Unit::last_step) return false;
  if (cadence_.unit != Cadence::Unit::minutes) {
    return came_due(cadence_, std::exchange(previous_, clock), clock) || clock.step == 0;
  }
  // Each rank's own clock could give it another answer.
  seconds_since_output_ = world_.max(seconds_before_ + watch_.seconds());
  if (seconds_since_output_ < 60 * cadence_.interval && clock.step > 0) return false;
  seconds_since_output_ = seconds_before_ = 0;
  watch_ = {};
  return true;
}

int steps_until_next_look(const Case& setup, const Clock& clock) {
  Index steps = std::min(setup.time.steps - clock.step, fewest_steps_to(setup.time.end, setup.time, clock));
  if (setup.time.steady > 0) steps = std::min(steps, steady_check_steps - clock.step % steady_check_steps);
  std::vector cadences{setup.output.history, setup.output.fields.cadence, setup.output.checkpoint};
  for (const Snapshots& slice : setup.output.slices) cadences.push_back(slice.cadence);
  if (setup.statistics) cadences.push_back(setup.statistics->every);
  for (const Cadence& cadence : cadences) {
    if (cadence.unit == Cadence::Unit::steps) {
      const auto interval = static_cast<Index>(cadence.interval);
      steps = std::min(steps, interval - clock.step % interval);
    } else if (cadence.unit == Cadence::Unit::time) {
      const double next = (intervals_done(cadence, clock) + 1) * cadence.interval;
      steps = std::min(steps, fewest_steps_to(next, setup.time, clock));
    }
  }
  return static_cast<int>(steps);
}

}  // namespace halocline
