#pragma once

#include "comm/failure.hpp"
#include "kernels/backend.hpp"
#include "solver/case/case.hpp"
#include "solver/io/background_writer.hpp"
#include "solver/io/history.hpp"
#include "solver/io/output_folder.hpp"
#include "solver/run/schedule.hpp"

namespace halocline {

/// The state has blown up, or a solve has stalled. Every rank throws it together.
class Diverged : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Writes history, snapshots and checkpoints as they come due. Every call that is not const is collective.
class Recorder {
 public:
  struct Start {
    Index last_kept_row;
    std::map<std::string, double> saved_scalars;
    std::string provenance;
    std::span<std::byte> buffer;  // for writing in the background
  };

  /// The folder is prepared.
  Recorder(const World& world, Watchdog& watchdog, const Case& setup, Model& model, const OutputFolder& folder,
           Start start);

  /// Call once before the first step and after every batch of steps. Throws Diverged before writing such a state.
  void observe(const Clock& clock);
  /// Leaves a checkpoint of the step last observed, whatever the schedule, and waits for it.
  void save();
  /// The same, with a row of history.
  void stop();
  /// Waits for the files that are being written.
  void wait();

  /// What it should take to have all on disk, were the next step the last.
  double seconds_to_save() const;
  /// As of the last output.
  const Results& results() const { return results_; }
  /// For which the time loop was held up.
  const Profile& seconds() const { return seconds_; }
  double seconds_writing() const { return writer_.seconds(); }

 private:
  void record_results(bool with_row);
  void record_fields();
  void record_checkpoint();
  void hold_up(const char* phase, const std::function<void()>& work);
  void expect_disk();
  Index newest_step(OutputFolder::Series series) const;

  World world_;
  Watchdog& watchdog_;
  const Case& case_;
  Model& model_;
  const OutputFolder& folder_;
  std::string provenance_;
  Clock clock_;
  Timetable history_times_;
  Timetable field_times_;
  Timetable checkpoint_times_;
  bool is_row_due_ = false;         // by the schedule, at this step
  std::optional<History> history_;  // on the root
  Results results_;
  Index measured_step_ = clock_.step;
  Index snapshot_step_ = newest_step(OutputFolder::Series::fields);
  Index checkpoint_step_ = newest_step(OutputFolder::Series::checkpoints);
  Profile seconds_;
  BackgroundWriter writer_;  // last, so that its writes end before what they use
};

}  // namespace halocline
