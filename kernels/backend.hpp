// What the Cpu and Gpu back ends have in common. Algorithms are templates over the two.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <map>
#include <string>

namespace halocline {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// Seconds by phase.
using Profile = std::map<std::string, double>;

struct BackendAccounts {
  std::size_t held_bytes = 0;
  std::size_t peak_bytes = 0;
  /// Where set, every phase is waited for and timed. That costs time, so only benchmarks set it.
  Profile* profile = nullptr;

  void note_allocation(std::size_t bytes) { peak_bytes = std::max(peak_bytes, held_bytes += bytes); }
};

/// Runs `work` under a name that profilers show.
template <class Backend, class Work>
void in_phase(Backend& backend, const char* name, Work&& work) {
  [[maybe_unused]] const auto range = Backend::trace(name);
  if (backend.profile == nullptr) return work();
  backend.wait();
  const Stopwatch watch;
  work();
  backend.wait();
  (*backend.profile)[name] += watch.seconds();
}

}  // namespace halocline
