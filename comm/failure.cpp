#include "comm/failure.hpp"

#include <fmt/format.h>
#include <mpi.h>
#include <unistd.h>

#include <cstdio>
#include <future>

#include "comm/ticker.hpp"
#include "comm/world.hpp"

namespace halocline {
namespace {

constexpr double tick_seconds = 0.1;

std::mutex ending;
std::function<void(const std::string&)> pending_last_words;

}  // namespace

void print_error(const std::string& message) { std::fputs(("halocline: error: " + message + "\n").c_str(), stderr); }

void end_job(const std::string& message, ExitStatus status) {
  using namespace std::chrono_literals;
  ending.lock();  // for good: the first failure is the cause
  alarm(10);      // should MPI or the terminal hang too
  int started = 0;
  int finalised = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&finalised);
  const bool has_peers = started != 0 && finalised == 0 && World().size() > 1;
  print_error(has_peers ? fmt::format("rank {} on {}: {}", World().rank(), host_name(), message) : message);

  std::future<void> spoken;
  if (pending_last_words) {
    spoken = std::async(std::launch::async, pending_last_words, message);
    spoken.wait_for(3s);
  }
  if (has_peers) {
    std::this_thread::sleep_for(500ms);  // for the last words of ranks that fail at the same moment
    MPI_Abort(MPI_COMM_WORLD, status);
  }
  std::_Exit(status);
}

void set_last_words(std::function<void(const std::string&)> last_words) {
  const std::lock_guard lock(ending);
  pending_last_words = std::move(last_words);
}

Watchdog::Watchdog() : thread_(every(tick_seconds, [this] { tick(); })) {}

void Watchdog::set_deadline(double seconds) {
  const std::lock_guard lock(mutex_);
  deadline_ = seconds;
}

void Watchdog::expect(std::string task, double allowance) {
  const std::lock_guard lock(mutex_);
  task_ = std::move(task);
  allowance_ = allowance;
  waited_ = 0;
}

void Watchdog::tick() {
  const std::lock_guard lock(mutex_);
  // Ticks are counted, not timed, so that the time for which a whole job is suspended does not count.
  waited_ += tick_seconds;
  if (waited_ < deadline_ + allowance_) return;
  end_job(
      fmt::format("waited {:.0f} s for {}: a rank, a GPU or the disk hangs or has died. --hang-time sets the deadline",
                  waited_, task_));
}

}  // namespace halocline
