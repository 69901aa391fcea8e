// Every way to stop a run early meets here, in one collective check.
#pragma once

#include <optional>

#include "comm/world.hpp"
#include "kernels/backend.hpp"
#include "solver/io/files.hpp"

namespace halocline {

/// Where several apply, the last one counts: what the user asks outranks the clock.
enum class StopReason { none, slurm_time, wall_time, usr1, term, interrupt, stop_file };

/// As the summary gives it.
const char* name_of(StopReason reason);

class Stopping {
 public:
  struct Verdict {
    StopReason reason;
    /// The most steps to take before the next check.
    int steps;
    /// What they should take; 0 until a step has been timed.
    double seconds;

    bool is_out_of_time() const { return reason == StopReason::slurm_time || reason == StopReason::wall_time; }
  };

  /// `wall_time` counts from `start`.
  Stopping(const World& world, Path stop_file, Stopwatch start, std::optional<double> wall_time);

  /// `step_seconds` is 0 before the first step. Collective, and the same on every rank.
  Verdict check(double step_seconds, double seconds_to_save);

 private:
  bool has_stop_file();

  World world_;
  Path stop_file_;
  Stopwatch start_;
  std::vector<std::pair<StopReason, double>> deadlines_;  // in seconds from the start, on the root
  double next_look_for_file_ = 0;
};

}  // namespace halocline
