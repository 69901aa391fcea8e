#include "solver/run/recorder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "solver/io/checkpoint.hpp"
#include "solver/io/field_files.hpp"
#include "solver/run/patience.hpp"

namespace halocline {

using Series = OutputFolder::Series;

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
      field_times_(world, setup.output.fields, clock_, start.saved_scalars["seconds_since_fields"]),
      checkpoint_times_(world, setup.output.checkpoint, clock_, 0),
      results_(model.results()),
      writer_(world, start.buffer) {
  if (world.is_root() && (history_times_.is_on() || std::filesystem::exists(folder_.history_file()))) {
    history_.emplace(folder_.history_file(), start.last_kept_row, results_);
  }
}

void Recorder::observe(const Clock& clock) {
  if (clock.diverged) throw Diverged(model_.why_failed(clock));
  clock_ = clock;
  const bool is_last = case_.time.is_reached(clock);
  is_row_due_ = history_times_.comes_due(clock);
  const bool fields_due = field_times_.comes_due(clock) || (is_last && field_times_.is_on());
  // The initial condition is in the case file already.
  const bool checkpoint_due =
      (checkpoint_times_.comes_due(clock) && clock.step > 0) || (is_last && checkpoint_times_.is_on());

  if (is_row_due_ || fields_due || checkpoint_due || is_last) record_results(is_row_due_ || is_last);
  if (fields_due) record_fields();
  // The checkpoint goes last, so that all output up to its step is there when it is.
  if (checkpoint_due) record_checkpoint();
}

void Recorder::save() {
  record_results(false);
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
  return one_file * (writer_.pending() + (field_times_.is_on() ? 2 : 1));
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

void Recorder::record_fields() {
  if (std::exchange(snapshot_step_, clock_.step) == clock_.step) return;
  expect_disk();
  hold_up("fields", [&] {
    writer_.submit(model_.snapshot(), [this, clock = clock_](const World& world, const std::vector<Field>& fields) {
      write_snapshot(world, folder_.file(Series::fields, clock.step), case_.grid, clock, fields);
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
    if (const auto seconds = field_times_.seconds_since_output()) state.scalars["seconds_since_fields"] = *seconds;
    writer_.submit(state.fields, [this, state](const World& world, const std::vector<Field>& fields) {
      if (history_) history_->sync();
      write_checkpoint(world, folder_.file(Series::checkpoints, state.clock.step), case_, provenance_,
                       {state.clock, state.scalars, fields});
      if (world.is_root()) folder_.prune_checkpoints(case_.output.checkpoints_kept);
    });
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

Index Recorder::newest_step(Series series) const {
  const auto files = world_.is_root() ? folder_.files(series) : std::map<Index, Path>();
  return static_cast<Index>(world_.max(files.empty() ? -1 : static_cast<double>(files.rbegin()->first)));
}

}  // namespace halocline
