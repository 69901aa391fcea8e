// Time and the choice of dt. The clock lives on the device, so that steps follow each other without the host.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/portable.hpp"

namespace halocline {

inline constexpr double unlimited = std::numeric_limits<double>::max();

/// No step is longer than this many times the one allowed before it.
inline constexpr double max_dt_growth = 1.2;
/// Two times that differ by less than this fraction of a step are the same time.
inline constexpr double same_time_tolerance = 1e-8;
/// A step this many times the stable one has blown up, even if no number has overflowed yet.
inline constexpr double diverged_step_ratio = 1e3;

/// A rate is the reciprocal of the largest stable dt.
struct StepRule {
  double fixed_dt;  // 0 where dt adapts
  double cfl;
  double max_dt;
  double min_rate;
  double end;
};

struct Clock {
  Index step = 0;
  double time = 0;
  double time_residue = 0;    // what rounding has dropped from `time`
  double dt = 0;              // of the latest step
  double allowed_dt = 0;      // the same, before it was cut short to land on the end
  double rate = 0;            // the largest over the grid in the latest step
  double change = unlimited;  // the fastest of any value per unit time, where a steady run last measured it
  bool diverged = false;      // stops the clock, so that it keeps naming the step at fault

  HALOCLINE_HD double next_allowed_dt(const StepRule& rule) const {
    if (rule.fixed_dt > 0) return rule.fixed_dt;
    const double fastest = std::max(rate, rule.min_rate);
    // Where nothing moves or diffuses, any step is exact.
    const double stable = std::min(fastest > 0 ? rule.cfl / fastest : 1.0, rule.max_dt);
    return allowed_dt > 0 ? std::min(stable, max_dt_growth * allowed_dt) : stable;
  }

  HALOCLINE_HD void begin_step(const StepRule& rule) {
    if (diverged) return;
    allowed_dt = next_allowed_dt(rule);
    const double remaining = (rule.end - time) - time_residue;
    dt = remaining < allowed_dt * (1 - same_time_tolerance) ? remaining : allowed_dt;
  }

  /// Of any value in the latest step. In a step that is cut short, it may be lost in round-off.
  void note_change(double largest) {
    if (dt == allowed_dt) change = largest / dt;
  }

  /// The time that the step in progress will reach.
  HALOCLINE_HD double next_time(const StepRule& rule) const {
    const double sum = time + (dt + time_residue);
    return rule.end - sum < allowed_dt * same_time_tolerance ? rule.end : sum;
  }

  HALOCLINE_HD void end_step(const StepRule& rule, double new_rate) {
    if (diverged) return;
    ++step;
    rate = new_rate;
    const double reached = next_time(rule);
    diverged = !(rate * dt < diverged_step_ratio) || time + allowed_dt == time;
    time_residue = (dt + time_residue) - (reached - time);
    time = reached;
  }
};

}  // namespace halocline
