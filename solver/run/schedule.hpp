// When output is due, and how many steps can be queued before the host must look. Neither ever changes a step.
#pragma once

#include "comm/world.hpp"
#include "kernels/backend.hpp"
#include "solver/case/case.hpp"

namespace halocline {

/// Whether a cadence in steps or time came due between two looks at the clock.
bool came_due(const Cadence& cadence, const Clock& before, const Clock& now);

/// Follows one cadence through a run.
class Timetable {
 public:
  Timetable(const World& world, const Cadence& cadence, const Clock& start, double seconds_since_output)
      : world_(world), cadence_(cadence), previous_(start), seconds_before_(seconds_since_output) {}

  bool is_on() const { return cadence_.unit != Cadence::Unit::never; }
  /// Call at every look at the clock. It knows nothing of the last step. Collective.
  bool comes_due(const Clock& clock);
  /// Of a cadence in minutes, as of the last look, and the same on every rank. Others follow from the clock.
  std::optional<double> seconds_since_output() const { return seconds_since_output_; }

 private:
  World world_;
  Cadence cadence_;
  Clock previous_;
  double seconds_before_;  // the stopwatch was started
  Stopwatch watch_;
  std::optional<double> seconds_since_output_;
};

/// The most steps that surely do not go past the end, or past a step with output. At least one.
int steps_until_next_look(const Case& setup, const Clock& clock);

}  // namespace halocline
