#include "solver/run/resume.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "solver/io/field_files.hpp"
#include "solver/io/summary.hpp"

namespace halocline {
namespace {

constexpr auto checkpoints = OutputFolder::Series::checkpoints;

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

/// `in_place` says that the run will replace this checkpoint with its own.
void go_on_from(const Path& path, bool in_place, const Case& setup, Origin& origin) {
  auto [earlier, state] = open_checkpoint(path);
  if (!earlier.grid.matches(setup.grid)) {
    refuse(path, "a run on another grid: " + list_changes(earlier, setup, &Change::alters_result));
  }
  // What was steady under other physics is no longer.
  if (!list_changes(earlier, setup, &Change::alters_result).empty()) state.clock.change = unlimited;
  if (in_place && earlier.is_heated() && !setup.is_heated()) {
    refuse(path, "a temperature, which a case with no fluid.diffusivity would lose");
  }
  if (setup.time.is_reached(state.clock)) require_same_answer(path, earlier, state.clock, setup);
  origin.checkpoint = path;
  origin.last_kept_step = state.clock.step;
  origin.notes.push_back(
      fmt::format("Resuming from {} at step {}, time {:g}", path.string(), state.clock.step, state.clock.time));
  for (const Change& change : changes_between(earlier, setup)) origin.notes.push_back("Changed: " + change.description);
}

Origin from_named_checkpoint(const Case& setup, const OutputFolder& folder, const Path& path, bool overwrite) {
  if (!std::filesystem::is_regular_file(path)) {
    throw BadInput(fmt::format("--restart {} must be a checkpoint file, and there is none", path.string()));
  }
  const bool is_in_folder = std::ranges::any_of(
      folder.files(checkpoints), [&](const auto& file) { return std::filesystem::equivalent(file.second, path); });
  Origin origin;
  go_on_from(path, is_in_folder && !overwrite, setup, origin);
  const Path own = folder.file(checkpoints, origin.last_kept_step);
  if (std::filesystem::exists(own) && std::filesystem::equivalent(own, path)) {
    const bool is_newest = folder.files(checkpoints).rbegin()->second == own &&
                           finished_clock(folder).value_or(Clock{}).step <= origin.last_kept_step;
    if (!is_newest && !overwrite) refuse(folder.root(), "results that are later than --restart " + path.string());
    return origin;
  }
  if (folder.has_run() && !overwrite) refuse(folder.root(), "a run already, which goes on if --restart is left out");
  if (is_in_folder) throw BadInput("--overwrite would discard --restart " + path.string());
  origin.last_kept_step = -1;
  return origin;
}

Origin from_newest_checkpoint(const Case& setup, const OutputFolder& folder) {
  Origin origin;
  const std::map<Index, Path> files = folder.files(checkpoints);
  for (auto file = files.rbegin(); file != files.rend(); ++file) {
    try {
      go_on_from(file->second, true, setup, origin);
      return origin;
    } catch (const DamagedCheckpoint& damage) {
      origin.damaged.push_back(file->second);
      origin.notes.push_back(fmt::format("Skipping what is {}", damage.what()));
    }
  }
  refuse(folder.root(), fmt::format("checkpoints, but none that can be read. {}", fmt::join(origin.notes, ". ")));
}

}  // namespace

Origin find_origin(const Case& setup, const OutputFolder& folder, const ResumeRequest& request) {
  const std::optional<std::string> earlier_text = folder.earlier_case();
  if (request.restart) return from_named_checkpoint(setup, folder, *request.restart, request.overwrite);
  if (request.overwrite || !folder.has_run()) return {};

  const bool has_checkpoints = !folder.files(checkpoints).empty();
  if (!earlier_text) {
    if (!has_checkpoints) refuse(folder.root(), "results of an unknown case");
    return from_newest_checkpoint(setup, folder);
  }
  const Case earlier = parse_case(*earlier_text, folder.case_file());
  const std::optional<Clock> finished = finished_clock(folder);
  Origin origin;
  if (finished && setup.time.is_reached(*finished)) {
    require_same_answer(folder.root(), earlier, *finished, setup);
    origin.is_finished = true;
    origin.notes = {fmt::format("The run in {} is already finished, at step {}, time {:g}", folder.root().string(),
                                finished->step, finished->time)};
    return origin;
  }
  if (has_checkpoints && (!finished || finished->step <= folder.files(checkpoints).rbegin()->first)) {
    return from_newest_checkpoint(setup, folder);
  }
  if (finished) refuse(folder.root(), "a finished run with no checkpoint of its last step to go on from");

  // Only the same case, run at least as far, writes again all that starting over discards.
  const bool goes_as_far = setup.time.end >= earlier.time.end && setup.time.steps >= earlier.time.steps &&
                           setup.time.steady <= earlier.time.steady;
  const std::string changes =
      list_changes(earlier, setup, [&](const Change& change) { return !(goes_as_far && change.moves_end()); });
  if (!changes.empty()) refuse(folder.root(), "an unfinished run of another case, with no checkpoint: " + changes);
  origin.notes = {fmt::format("The run in {} left no checkpoint, so it starts again", folder.root().string())};
  return origin;
}

}  // namespace halocline
