#include "solver/run/stopping.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <regex>

#include "solver/run/slurm.hpp"

namespace halocline {
namespace {

constexpr std::array stop_signals{std::pair{SIGUSR1, StopReason::usr1}, std::pair{SIGTERM, StopReason::term},
                                  std::pair{SIGINT, StopReason::interrupt}};

/// Bounds how late a request to stop is seen, unless one step takes longer.
constexpr double seconds_between_checks = 0.25;

std::array<std::atomic<bool>, NSIG> has_come;

void note_signal(int number) { has_come[number] = true; }

void install_handlers() {
  for (const auto& [number, reason] : stop_signals) std::signal(number, note_signal);
  // A limit on the size of files then fails a write, with a message, as a full disk does.
  std::signal(SIGXFSZ, SIG_IGN);
}

void mask_stop_signals(int how) {
  sigset_t set;
  sigemptyset(&set);
  for (const auto& [number, reason] : stop_signals) sigaddset(&set, number);
  pthread_sigmask(how, &set, nullptr);
}

}  // namespace

void hold_stop_signals() {
  mask_stop_signals(SIG_BLOCK);
  install_handlers();  // for any thread that a library has started already
}

void catch_stop_signals() {
  install_handlers();
  mask_stop_signals(SIG_UNBLOCK);
}

void release_stop_signals() {
  for (const auto& [number, reason] : stop_signals) {
    std::signal(number, SIG_DFL);
    if (has_come[number]) std::raise(number);
  }
}

double parse_duration(const std::string& text) {
  std::smatch parts;
  if (text.size() > 64 || !std::regex_match(text, parts, std::regex(R"((?:(?:(\d+):)?(\d+):)?(\d+(?:\.\d*)?))"))) {
    throw BadInput(fmt::format("must be [[HH:]MM:]SS, such as 3:30:00 or 600, not '{}'", text));
  }
  double seconds = 0;
  for (const int n : {1, 2, 3}) seconds = 60 * seconds + (parts[n].matched ? std::stod(parts[n]) : 0);
  return seconds;
}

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
    if (has_come[number]) mine = std::max(mine, reason);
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
