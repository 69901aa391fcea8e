#pragma once

#include <list>

#include "comm/failure.hpp"
#include "kernels/backend.hpp"
#include "solver/case/case.hpp"
#include "solver/io/history.hpp"
#include "solver/run/model.hpp"
#include "solver/run/series.hpp"

namespace halocline {

/// Takes samples, and writes history, snapshots, statistics and checkpoints, as they come due. Every call that is not
/// const is collective.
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
  void open_series(std::map<std::string, double>& saved_scalars);
  void record_snapshots(const std::vector<SnapshotSeries*>& due);
  void record_statistics();
  void record_checkpoint();
  void hold_up(const char* phase, const std::function<void()>& work);
  void expect_disk();

  World world_;
  Watchdog& watchdog_;
  const Case& case_;
  Model& model_;
  const OutputFolder& folder_;
  std::string provenance_;
  Clock clock_;
  Timetable history_times_;
  Timetable sample_times_;
  Timetable checkpoint_times_;
  bool is_row_due_ = false;         // by the schedule, at this step
  std::optional<History> history_;  // on the root
  Results results_;
  Index measured_step_ = clock_.step;
  Index statistics_step_ = -1;
  Index checkpoint_step_ = newest_step(world_, folder_, OutputFolder::checkpoints);
  std::list<SnapshotSeries> series_;
  Profile seconds_;
  BackgroundWriter writer_;  // last, so that its writes end before what they use
};

}  // namespace halocline
