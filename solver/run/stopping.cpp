#include "solver/run/stopping.hpp"

#include <algorithm>
#include <array>
#include <csignal>

#include "solver/run/signals.hpp"
#include "solver/run/slurm.hpp"

namespace halocline {
namespace {

constexpr std::array stop_signals{std::pair{SIGUSR1, StopReason::usr1}, std::pair{SIGTERM, StopReason::term},
                                  std::pair{SIGINT, StopReason::interrupt}};

/// Bounds how late a request to stop is seen, unless one step takes longer.
constexpr double seconds_between_checks = 0.25;

}  // namespace

const char* name_of(StopReason reason) {
  constexpr std::array names{
      "", "Slurm time limit", "wall time", "signal SIGUSR1", "signal SIGTERM", "signal SIGINT", "STOP file"};
  return names.at(static_cast<int>(reason));
}

Stopping::Stopping(const World& world, Path stop_file, Stopwatch start, std::optional<double> wall_time)
    : world_(world), stop_file_(std::move(stop_file)), start_(start) {
  if (!world.is_root()) return;
  // Some time is kept for ending the processes and, under Slurm, for the job's script.
  const auto add = [&](StopReason reason, double seconds) {
    deadlines_.emplace_back(reason, seconds - std::min(0.1 * seconds, 15.0));
  };
  if (const auto left = seconds_left_in_slurm_job()) add(StopReason::slurm_time, start_.seconds() + *left);
  if (wall_time) add(StopReason::wall_time, *wall_time);
}

Stopping::Verdict Stopping::check(double step_seconds, double seconds_to_save) {
  constexpr double safety = 1.5;
  const double margin =
      step_seconds > 0 ? safety * (std::max(step_seconds, seconds_between_checks) + seconds_to_save) : 0;
  StopReason mine = has_stop_file() ? StopReason::stop_file : StopReason::none;
  for (const auto& [number, reason] : stop_signals) {
    if (has_signal_come(number)) mine = std::max(mine, reason);
  }
  for (const auto& [reason, seconds] : deadlines_) {
    if (start_.seconds() + margin >= seconds) mine = std::max(mine, reason);
  }

  std::array all{static_cast<double>(mine), step_seconds};
  world_.max(all);
  const auto [reason, slowest] = all;
  const int steps = slowest > 0 ? static_cast<int>(std::clamp(seconds_between_checks / slowest, 1.0, 1e6)) : 1;
  return {static_cast<StopReason>(reason), steps, steps * slowest};
}

bool Stopping::has_stop_file() {
  // Small cases check a thousand times a second, which a shared file system should be spared.
  if (!world_.is_root() || start_.seconds() < next_look_for_file_) return false;
  next_look_for_file_ = start_.seconds() + seconds_between_checks;
  std::error_code unreadable;
  return std::filesystem::exists(stop_file_, unreadable);
}

}  // namespace halocline
