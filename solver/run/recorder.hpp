#pragma once

#include "comm/world.hpp"
#include "kernels/backend.hpp"
#include "solver/case/case.hpp"
#include "solver/io/history.hpp"
#include "solver/io/output_folder.hpp"

namespace halocline {

/// The state has blown up. Every rank throws it together.
class Diverged : public std::runtime_error {
 public:
  Diverged(const Model& model, const Clock& clock, const Time& time);
};

/// Writes history, snapshots and checkpoints as they come due. Every call is collective.
class Recorder {
 public:
  /// The folder is prepared, and holds what was written up to `last_kept_step`.
  Recorder(const World& world, const Case& setup, Model& model, OutputFolder folder, Index last_kept_step,
           std::string provenance);

  /// Call once before the first step and after every batch of steps. Throws Diverged before writing such a state.
  void observe(const Clock& clock);

  /// As of the last output.
  const Results& results() const { return results_; }
  const Profile& seconds() const { return seconds_; }

 private:
  struct Timetable {
    Cadence cadence;
    Stopwatch since_output;
  };

  bool is_due(Timetable& timetable, const Clock& clock) const;
  bool is_missing(OutputFolder::Series series, const Clock& clock) const;
  void report(const Clock& clock);

  World world_;
  const Case& case_;
  Model& model_;
  OutputFolder folder_;
  std::string provenance_;
  Timetable history_times_;
  Timetable field_times_;
  Timetable checkpoint_times_;
  std::optional<History> history_;  // on the root
  Clock previous_;
  Results results_;
  Index measured_step_;
  Profile seconds_;
  Stopwatch since_report_;
  bool has_warned_of_dt_ = false;
  Index next_advice_step_ = 100;  // 0 once it is given
};

}  // namespace halocline
