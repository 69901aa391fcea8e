// How a job ends when its ranks cannot agree to: one has failed alone, or hangs.
#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <thread>

namespace halocline {

enum ExitStatus { finished = 0, other_failure = 1, bad_input = 2, diverged = 3, stopped_early = 75 };

void print_error(const std::string& message);

/// Prints the message and ends every rank, from any thread of this one. It runs no destructor, since those of HDF5 and
/// NCCL would wait for the other ranks.
[[noreturn]] void end_job(const std::string& message, ExitStatus status = other_failure);

/// Gives `end_job` something to do with its message first, or nothing. It is not waited for beyond a few seconds.
void set_last_words(std::function<void(const std::string&)> last_words);

/// Ends the job when this rank spends too long on one task.
class Watchdog {
 public:
  static constexpr double default_deadline = 600;

  Watchdog();

  void set_deadline(double seconds);
  /// Begins a task, which may take the deadline and `allowance` seconds more. `task` follows "waited for" in a message.
  void expect(std::string task, double allowance = 0);

 private:
  void tick();

  std::mutex mutex_;
  std::string task_ = "MPI to start";
  double deadline_ = default_deadline;
  double allowance_ = 0;
  double waited_ = 0;
  std::jthread thread_;
};

}  // namespace halocline
