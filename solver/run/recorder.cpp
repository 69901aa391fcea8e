#include "solver/run/recorder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "solver/io/checkpoint.hpp"
#include "solver/run/patience.hpp"
#include "solver/statistics/statistics_file.hpp"

namespace halocline {

Recorder::Recorder(const World& world, Watchdog& watchdog, const Case& setup, Model& model, const OutputFolder& folder,
                   Start start)
    : world_(world),
      watchdog_(watchdog),
      case_(setup),
      model_(model),
      folder_(folder),
      provenance_(std::move(start.provenance)),
      clock_(model.clock()),
      history_times_(world, setup.output.history, clock_, start.saved_scalars["seconds_since_history"]),
      sample_times_(world, setup.statistics.value_or(Averaging{}).every, clock_, 0),
      checkpoint_times_(world, setup.output.checkpoint, clock_, 0),
      results_(model.results()),
      writer_(world, start.buffer) {
  if (world.is_root() && (history_times_.is_on() || std::filesystem::exists(folder_.history_file()))) {
    history_.emplace(folder_.history_file(), start.last_kept_row, results_);
  }
  open_series(start.saved_scalars);
  // What an earlier job wrote may hold samples that the checkpoint does not.
  record_statistics();
}

void Recorder::open_series(std::map<std::string, double>& saved_scalars) {
  std::vector<Path> others = world_.is_root() ? folder_.snapshot_series() : std::vector<Path>();
  for (const Snapshots& series : case_.output.series()) {
    series_.emplace_back(world_, case_.grid, series, folder_, clock_, saved_scalars);
    std::erase(others, OutputFolder::series_of(series.name));
  }
  // They too may have lost their newest files.
  for (const Path& series : others) {
    const XdmfIndex index(folder_.index_file(series), folder_.grid_file(), case_.grid, folder_.files(series));
  }
  const bool has_files = !series_.empty() || newest_step(world_, folder_, OutputFolder::fields) >= 0;
  if (has_files) write_grid_file(world_, folder_.grid_file(), case_.grid);
}

void Recorder::observe(const Clock& clock) {
  if (clock.diverged) throw Diverged(model_.why_failed(clock));
  clock_ = clock;
  const bool is_last = case_.time.is_reached(clock);
  is_row_due_ = history_times_.comes_due(clock);
  std::vector<SnapshotSeries*> snapshots_due;
  for (SnapshotSeries& series : series_) {
    if (series.comes_due(clock, is_last)) snapshots_due.push_back(&series);
  }
  // The initial condition is in the case file already.
  const bool checkpoint_due =
      (checkpoint_times_.comes_due(clock) && clock.step > 0) || (is_last && checkpoint_times_.is_on());

  if (is_row_due_ || !snapshots_due.empty() || checkpoint_due || is_last) record_results(is_row_due_ || is_last);
  if (!snapshots_due.empty()) record_snapshots(snapshots_due);
  if (sample_times_.comes_due(clock)) hold_up("statistics", [&] { model_.take_sample(); });
  if (checkpoint_due || is_last) record_statistics();
  // The checkpoint goes last, so that all output up to its step is there when it is.
  if (checkpoint_due) record_checkpoint();
}

void Recorder::save() {
  record_results(false);
  record_statistics();
  record_checkpoint();
  wait();
}

void Recorder::stop() {
  record_results(true);
  save();
}

void Recorder::wait() {
  expect_disk();
  hold_up("last_writes", [&] { writer_.wait(); });
}

double Recorder::seconds_to_save() const {
  const auto bytes = static_cast<double>(case_.grid.cells() * std::ssize(case_.components()) * Index{sizeof(double)});
  const double one_file = writer_.longest_seconds() > 0 ? writer_.longest_seconds() : most_seconds_for_bytes(bytes);
  const Snapshots& fields = case_.output.fields;
  const std::size_t variables = fields.cadence.unit == Cadence::Unit::never ? 0 : fields.variables.size();
  const double snapshot = static_cast<double>(variables) / static_cast<double>(case_.components().size());
  return one_file * (writer_.pending() + 1 + snapshot + (case_.statistics ? 1 : 0));
}

void Recorder::record_results(bool with_row) {
  hold_up("history", [&] {
    if (std::exchange(measured_step_, clock_.step) != clock_.step) results_ = model_.results();
    if (!std::ranges::all_of(results_, [](const auto& result) { return std::isfinite(result.second); })) {
      throw Diverged(model_.why_failed(clock_));
    }
    if (!with_row || !history_times_.is_on() || !history_) return;
    if (history_->last_step() != clock_.step) history_->append(clock_, results_);
  });
}

void Recorder::record_snapshots(const std::vector<SnapshotSeries*>& due) {
  std::set<std::string> variables;
  for (const SnapshotSeries* one : due) variables.merge(std::set(one->series().variables));
  expect_disk();
  // The whole fields come last of all, where they are due.
  hold_up(due.back()->series().plane ? "slices" : "fields", [&] {
    const std::vector<Field> snapshot = model_.snapshot(variables);
    for (SnapshotSeries* one : due) one->write(clock_, snapshot, writer_);
  });
}

void Recorder::record_statistics() {
  if (!case_.statistics || std::exchange(statistics_step_, clock_.step) == clock_.step) return;
  expect_disk();
  hold_up("statistics", [&] {
    const State state = model_.statistics();
    writer_.submit(state.fields, [this, state](const World& world, const std::vector<Field>& fields) {
      const Path path = folder_.statistics_file();
      if (!fields.empty()) return write_statistics(world, path, case_, {state.clock, state.scalars, fields});
      if (world.is_root()) std::filesystem::remove(path);
    });
  });
}

void Recorder::record_checkpoint() {
  if (std::exchange(checkpoint_step_, clock_.step) == clock_.step) return;
  expect_disk();
  hold_up("checkpoints", [&] {
    State state = model_.state();
    state.scalars["history_due"] = is_row_due_ ? 1 : 0;
    if (const auto seconds = history_times_.seconds_since_output()) state.scalars["seconds_since_history"] = *seconds;
    for (const SnapshotSeries& series : series_) series.save(state.scalars);
    const auto write = [this, state](const World& world, const std::vector<Field>& fields) {
      if (history_) history_->sync();
      write_checkpoint(world, folder_.file(OutputFolder::checkpoints, state.clock.step), case_, provenance_,
                       {state.clock, state.scalars, fields});
      if (world.is_root()) folder_.prune_checkpoints(case_.output.checkpoints_kept);
    };
    writer_.submit(state.fields, write, BackgroundWriter::Size::of_checkpoint);
  });
}

void Recorder::hold_up(const char* phase, const std::function<void()>& work) {
  const Stopwatch watch;
  work();
  seconds_[phase] += watch.seconds();
}

void Recorder::expect_disk() {
  watchdog_.expect(fmt::format("the files of step {}", clock_.step),
                   seconds_to_save() * (writer_.longest_seconds() > 0 ? tolerated_slowdown : 1));
}

}  // namespace halocline
