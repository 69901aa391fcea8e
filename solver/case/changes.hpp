// How two cases differ.
#pragma once

#include "solver/case/case.hpp"

namespace halocline {

/// One key that differs between two cases.
struct Change {
  std::string key;
  std::string description;

  bool moves_end() const {
    return key == "time.end" || key == "time.steps" || key == "time.steady" || key == "solver.max_iterations";
  }
  /// False for keys that only say when to write and when to stop.
  bool alters_result() const { return !key.starts_with("output.") && !moves_end(); }
  /// False also for those that only say how the run began, and what is read of it.
  bool alters_steps() const {
    return alters_result() && !key.starts_with("initial.") && !key.starts_with("probes.") &&
           !key.starts_with("statistics");
  }
  /// False also for those that only say how finely it is solved.
  bool alters_physics() const { return alters_steps() && !key.starts_with("time.") && key != "precision"; }
};

std::vector<Change> changes_between(const Case& earlier, const Case& now);

/// Whether the averages of the one are those that the other would have taken so far.
bool statistics_go_on(const Case& earlier, const Case& now);

}  // namespace halocline
