#include "solver/run/recorder.hpp"

#include <algorithm>
#include <cmath>

#include "solver/io/field_files.hpp"
#include "solver/run/console.hpp"
#include "solver/run/schedule.hpp"

namespace halocline {
namespace {

using Series = OutputFolder::Series;

constexpr double seconds_between_reports = 2;

template <class Work>
void add_time(double& total, Work work) {
  const Stopwatch watch;
  work();
  total += watch.seconds();
}

}  // namespace

Diverged::Diverged(const Model& model, const Clock& clock, const Time& time)
    : std::runtime_error(fmt::format("diverged at step {}, time {:g}, dt {:g}: the field {} has blown up. Try {}",
                                     clock.step, clock.time, clock.dt, model.unknowns(),
                                     time.dt ? "a smaller time.dt, or time.cfl" : "a smaller time.cfl")) {}

Recorder::Recorder(const World& world, const Case& setup, Model& model, OutputFolder folder, Index last_kept_step,
                   std::string provenance)
    : world_(world),
      case_(setup),
      model_(model),
      folder_(std::move(folder)),
      provenance_(std::move(provenance)),
      history_times_{setup.output.history, {}},
      field_times_{setup.output.fields, {}},
      checkpoint_times_{setup.output.checkpoint, {}},
      previous_(model.clock()),
      results_(model.results()),
      measured_step_(previous_.step) {
  const bool has_history = setup.output.history.unit != Cadence::Unit::never;
  if (world.is_root() && (has_history || std::filesystem::exists(folder_.history_file()))) {
    history_.emplace(folder_.history_file(), last_kept_step, results_);
  }
}

void Recorder::observe(const Clock& clock) {
  if (clock.diverged) throw Diverged(model_, clock, case_.time);
  const bool is_last = case_.time.is_reached(clock);
  const bool history_due = is_due(history_times_, clock);
  const bool fields_due = is_due(field_times_, clock) && is_missing(Series::fields, clock);
  // The initial condition is in the case file already.
  const bool checkpoint_due =
      is_due(checkpoint_times_, clock) && (clock.step > 0 || is_last) && is_missing(Series::checkpoints, clock);
  previous_ = clock;

  if (history_due || fields_due || checkpoint_due || is_last) {
    add_time(seconds_["history"], [&] {
      if (std::exchange(measured_step_, clock.step) != clock.step) results_ = model_.results();
      if (!std::ranges::all_of(results_, [](const auto& result) { return std::isfinite(result.second); })) {
        throw Diverged(model_, clock, case_.time);
      }
      if (history_due && history_ && history_->last_step() != clock.step) history_->append(clock, results_);
    });
  }
  if (fields_due) {
    add_time(seconds_["fields"], [&] {
      write_snapshot(world_, folder_.file(Series::fields, clock.step), case_.grid, clock, model_.snapshot());
    });
  }
  // The checkpoint goes last, so that all output up to its step is there when it is.
  if (checkpoint_due) {
    add_time(seconds_["checkpoints"], [&] {
      if (history_) sync_to_disk(folder_.history_file());
      write_checkpoint(world_, folder_.file(Series::checkpoints, clock.step), case_, provenance_, model_.state());
      world_.on_root([&] { folder_.prune_checkpoints(case_.output.checkpoints_kept); });
    });
  }
  report(clock);
}

bool Recorder::is_due(Timetable& timetable, const Clock& clock) const {
  const Cadence& cadence = timetable.cadence;
  if (cadence.unit == Cadence::Unit::never) return false;
  if (case_.time.is_reached(clock)) return true;
  if (cadence.unit == Cadence::Unit::last_step) return false;
  if (clock.step == 0) return true;
  if (cadence.unit != Cadence::Unit::minutes) return came_due(cadence, previous_, clock);
  // Each rank's own clock could give it another answer.
  const bool due = world_.any(timetable.since_output.seconds() >= 60 * cadence.interval);
  if (due) timetable.since_output = {};
  return due;
}

bool Recorder::is_missing(Series series, const Clock& clock) const {
  return world_.any(world_.is_root() && !std::filesystem::exists(folder_.file(series, clock.step)));
}

void Recorder::report(const Clock& clock) {
  if (case_.time.dt && *case_.time.dt * clock.rate > 1 && !std::exchange(has_warned_of_dt_, true)) {
    say(world_, "Warning: at step {}, time.dt is above {:.3g}, the largest step that is sure to be stable", clock.step,
        1 / clock.rate);
  }
  // The first steps say little of a flow that starts at rest, and later ones change slowly.
  if (!case_.time.dt && (clock.step >= next_advice_step_ || case_.time.is_reached(clock)) && next_advice_step_ > 0) {
    const std::string advice = model_.advice();
    if (!advice.empty()) say(world_, "{}", advice);
    next_advice_step_ = advice.empty() ? 2 * clock.step : 0;
  }
  if (since_report_.seconds() < seconds_between_reports) return;
  since_report_ = {};
  say(world_, "step {:<9} time {:<12.6g} dt {:<10.4g}{}", clock.step, clock.time, clock.dt,
      clock.change < unlimited ? fmt::format(" change {:.3g}", clock.change) : "");
}

}  // namespace halocline
