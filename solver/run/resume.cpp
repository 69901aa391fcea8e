#include "solver/run/resume.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "solver/case/changes.hpp"
#include "solver/io/checkpoint.hpp"
#include "solver/io/summary.hpp"
#include "solver/run/patience.hpp"
#include "solver/run/start.hpp"

namespace halocline {
namespace {

namespace fs = std::filesystem;

const Path& checkpoints = OutputFolder::checkpoints;

template <class Filter>
std::string list_changes(const Case& earlier, const Case& now, Filter is_listed) {
  std::vector<std::string> listed;
  for (const Change& change : changes_between(earlier, now)) {
    if (std::invoke(is_listed, change)) listed.push_back(change.description);
  }
  return fmt::format("{}", fmt::join(listed, "; "));
}

[[noreturn]] void refuse(const Path& holder, const std::string& what) {
  throw BadInput(fmt::format("{} holds {}. Give another --output, or --overwrite to discard the earlier results",
                             holder.string(), what));
}

/// Where nothing remains to advance, the earlier run is the answer, and must be the answer to this case.
void require_same_answer(const Path& holder, const Case& earlier, const Clock& clock, const Case& now) {
  const std::string changes = list_changes(earlier, now, &Change::alters_result);
  if (!changes.empty()) refuse(holder, "the finished run of another case: " + changes);
  if (now.time.is_passed(clock)) {
    refuse(holder, fmt::format("a run at step {}, time {}, which is past time.{}", clock.step, clock.time,
                               clock.step > now.time.steps ? "steps" : "end"));
  }
}

/// Whether a row at the checkpoint's own step stays. One that is there only because the run paused does not.
bool keeps_own_row(const Checkpoint& checkpoint, bool steps_change) {
  const auto due = checkpoint.state.scalars.find("history_due");
  if (due == checkpoint.state.scalars.end() || due->second != 0) return true;
  const Clock& clock = checkpoint.state.clock;
  return checkpoint.setup.time.is_reached(clock) && (steps_change || clock.dt != clock.allowed_dt);
}

/// The root's part, since a shared file system may show each node another state.
class OriginFinder {
 public:
  OriginFinder(const Case& setup, const OutputFolder& folder) : case_(setup), folder_(folder) {}

  void note_damage(const Path& path, const DamagedCheckpoint& damage) { damage_[path] = damage.what(); }

  Origin find(ResumeRequest request) const {
    const std::optional<std::string> earlier_text = folder_.earlier_case();
    if ((request.overwrite || request.restart) && is_requeued()) request = {};
    if (request.overwrite || !folder_.has_run() || (request.restart && !is_branch_of(*request.restart))) {
      return start_anew(request);
    }

    const bool has_checkpoints = !folder_.files(checkpoints).empty();
    if (!earlier_text) {
      if (!has_checkpoints) refuse(folder_.root(), "results of an unknown case");
      return from_newest_checkpoint();
    }
    const Case earlier = parse_case(*earlier_text, folder_.case_file());
    const std::optional<Clock> end = finished_clock(folder_);
    if (end && case_.time.is_reached(*end)) {
      require_same_answer(folder_.root(), earlier, *end, case_);
      Origin origin;
      origin.is_finished = true;
      origin.notes = fmt::format("The run in {} is already finished, at step {}, time {:g}", folder_.root().string(),
                                 end->step, end->time);
      return origin;
    }
    if (has_checkpoints && (!end || end->step <= folder_.files(checkpoints).rbegin()->first)) {
      return from_newest_checkpoint();
    }
    if (end) refuse(folder_.root(), "a finished run with no checkpoint of its last step to go on from");
    if (had_checkpoint(folder_)) refuse(folder_.root(), "a run whose checkpoints have been removed");
    return start_again(earlier, request.restart);
  }

 private:
  Checkpoint open(const Path& path) const {
    if (damage_.contains(path)) throw DamagedCheckpoint(damage_.at(path));
    return open_checkpoint(path);
  }

  bool holds(const Path& checkpoint) const {
    return std::ranges::any_of(folder_.files(checkpoints),
                               [&](const auto& file) { return fs::equivalent(file.second, checkpoint); });
  }

  /// A job that Slurm starts again has the same options. Those that chose its start must not undo its work.
  bool is_requeued() const {
    return slurm_job().value_or(SlurmJob{}).restarts > 0 &&
           std::ranges::any_of(folder_.files(checkpoints), [&](const auto& file) {
             try {
               return is_of_earlier_attempt(open(file.second).provenance);
             } catch (const BadInput&) {
               return false;
             }
           });
  }

  bool is_branch_of(const Path& restart) const {
    return fs::is_regular_file(restart) && open(restart).fingerprint == folder_.branched_from();
  }

  /// `in_place` says that the run will replace this checkpoint with its own.
  Origin go_on_from(const Path& path, bool in_place) const {
    const Checkpoint checkpoint = open(path);
    const Case& earlier = checkpoint.setup;
    Clock clock = checkpoint.state.clock;
    const std::string changes = list_changes(earlier, case_, &Change::alters_steps);
    if (earlier.settings.at("equation") != case_.settings.at("equation")) {
      refuse(path, "a run of another equation: " + changes);
    }
    if (earlier.time.is_absent != case_.time.is_absent) {
      refuse(path, earlier.time.is_absent ? "a steady solve, from which a run in time can start by initial.from"
                                          : "a run in time, and this case is steady");
    }
    if (!earlier.grid.matches(case_.grid)) {
      throw BadInput(
          fmt::format("{} holds a run on another grid: {}. Give another --output, where initial.from can "
                      "start from that file, or --overwrite to discard the earlier results",
                      path.string(), changes));
    }
    if (in_place && earlier.is_heated() && !case_.is_heated()) {
      refuse(path, "a temperature, which a case with no fluid.diffusivity would lose");
    }
    // What was steady under other physics is no longer.
    if (!changes.empty()) clock.change = unlimited;
    if (case_.time.is_reached(clock)) require_same_answer(path, earlier, clock, case_);

    Origin origin;
    origin.checkpoint = path;
    origin.kept.last_step = clock.step;
    origin.last_kept_row = clock.step - (keeps_own_row(checkpoint, !changes.empty()) ? 0 : 1);
    origin.kept.branched_from = folder_.branched_from();
    origin.notes = fmt::format("Resuming from {} at step {}, time {:g}", path.string(), clock.step, clock.time);
    for (const Change& change : changes_between(earlier, case_)) origin.notes += "\nChanged: " + change.description;
    if (statistics_go_on(earlier, case_)) return origin;
    origin.kept.retires_statistics = earlier.statistics || case_.statistics;
    if (case_.statistics) {
      origin.notes +=
          fmt::format("\nStatistics begin anew, at time {:g}", std::max(clock.time, case_.statistics->start));
    }
    if (in_place && origin.kept.retires_statistics && fs::exists(folder_.statistics_file())) {
      origin.notes += "\nThe statistics so far are kept in " + folder_.retired_statistics_file(clock.step).string();
    }
    return origin;
  }

  Origin from_newest_checkpoint() const {
    std::vector<Path> damaged;
    std::string skipped;
    const std::map<Index, Path> files = folder_.files(checkpoints);
    for (const Path& file : files | std::views::values | std::views::reverse) {
      try {
        Origin origin = go_on_from(file, true);
        origin.kept.damaged = damaged;
        origin.notes = skipped + origin.notes;
        return origin;
      } catch (const DamagedCheckpoint& damage) {
        damaged.push_back(file);
        skipped += fmt::format("Skipping what is {}\n", damage.what());
      }
    }
    skipped.pop_back();
    refuse(folder_.root(), "checkpoints, but none that can be read.\n" + skipped);
  }

  Origin from_named_checkpoint(const Path& path, bool overwrite) const {
    if (!fs::is_regular_file(path)) {
      throw BadInput(fmt::format("--restart {} must be a checkpoint file, and there is none", path.string()));
    }
    Origin origin = go_on_from(path, holds(path) && !overwrite);
    const Path own = folder_.file(checkpoints, origin.kept.last_step);
    if (fs::exists(own) && fs::equivalent(own, path)) {
      const bool is_newest = folder_.files(checkpoints).rbegin()->second == own &&
                             finished_clock(folder_).value_or(Clock{}).step <= origin.kept.last_step;
      if (!is_newest && !overwrite) refuse(folder_.root(), "results that are later than --restart " + path.string());
      return origin;
    }
    if (folder_.has_run() && !overwrite) {
      refuse(folder_.root(), "a run already, which goes on if --restart is left out");
    }
    if (holds(path)) throw BadInput("--overwrite would discard --restart " + path.string());
    origin.kept = {.branched_from = open(path).fingerprint, .damaged = {}};
    origin.last_kept_row = -1;
    return origin;
  }

  Origin start_anew(const ResumeRequest& request) const {
    if (request.restart) return from_named_checkpoint(*request.restart, request.overwrite);
    const Path& from = case_.initial.from;
    Origin origin;
    if (from.empty()) return origin;
    require_initial_checkpoint(case_);
    if (holds(from)) throw BadInput("--overwrite would discard initial.from, " + from.string());
    origin.notes =
        fmt::format("Starting from the fields of {} at its step {}", from.string(), open(from).state.clock.step);
    return origin;
  }

  /// Only the same case, run from the same start and at least as far, writes again all that this discards.
  Origin start_again(const Case& earlier, const std::optional<Path>& restart) const {
    const Time& time = case_.time;
    const bool goes_as_far =
        time.end >= earlier.time.end && time.steps >= earlier.time.steps && time.steady <= earlier.time.steady;
    const std::string changes =
        list_changes(earlier, case_, [&](const Change& change) { return !(goes_as_far && change.moves_end()); });
    if (!changes.empty()) refuse(folder_.root(), "an unfinished run of another case, with no checkpoint: " + changes);
    if (!restart && !folder_.branched_from().empty()) {
      refuse(folder_.root(), "a run with no checkpoint yet, which starts again if its --restart is given again");
    }
    Origin origin = start_anew({restart, true});
    origin.notes = fmt::format("The run in {} left no checkpoint, so it starts again{}{}", folder_.root().string(),
                               origin.notes.empty() ? "" : "\n", origin.notes);
    return origin;
  }

  const Case& case_;
  const OutputFolder& folder_;
  std::map<Path, std::string> damage_;  // that the ranks have found in fields
};

}  // namespace

Origin find_origin(const World& world, Watchdog& watchdog, const Case& setup, const OutputFolder& folder,
                   const ResumeRequest& request) {
  OriginFinder finder(setup, folder);
  while (true) {
    Origin origin;
    world.on_root([&] {
      try {
        origin = finder.find(request);
      } catch (const fs::filesystem_error& error) {
        throw BadInput(fmt::format("{} cannot be read: {}", error.path1().string(), error.code().message()));
      }
    });
    std::string checkpoint = origin.checkpoint;
    world.broadcast(checkpoint);
    origin.checkpoint = checkpoint;
    origin.is_finished = world.any(origin.is_finished);

    const Path& path = origin.file_to_read(setup);
    if (origin.is_finished || path.empty()) return origin;
    origin.most_seconds_to_read =
        most_seconds_for_bytes(world.max(world.is_root() ? static_cast<double>(fs::file_size(path)) : 0));
    watchdog.expect("the check of " + path.string(), origin.most_seconds_to_read);
    try {
      verify_checkpoint(world, path);
      return origin;
    } catch (const DamagedCheckpoint& damage) {
      finder.note_damage(path, damage);
    }
  }
}

}  // namespace halocline
