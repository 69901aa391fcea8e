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

/// Some runs of bytes in a back end's memory, evenly spaced.
struct Runs {
  const std::byte* first;
  std::size_t bytes;  // of each
  std::size_t count = 1;
  std::size_t pitch = bytes;
};

struct BackendAccounts {
  std::size_t held_bytes = 0;
  std::size_t peak_bytes = 0;
  /// Where set, phases are timed, and no work is replayed from a recording.
  Profile* profile = nullptr;
  const char* phase = nullptr;  // the innermost that is being timed

  void note_allocation(std::size_t bytes) { peak_bytes = std::max(peak_bytes, held_bytes += bytes); }
};

/// Runs `work` under a name that profilers show.
template <class Backend, class Work>
void in_phase(Backend& backend, const char* name, Work&& work) {
  [[maybe_unused]] const auto range = Backend::trace(name);
  if (backend.profile == nullptr) return work();
  const char* const outer = backend.phase;
  backend.enter_phase(name);
  work();
  backend.enter_phase(outer);
}

/// Adds the time of `work` to a profile. Each moment counts for one phase, so they add up to the whole.
template <class Backend, class Work>
void add_to_profile(Backend& backend, Profile& profile, Work&& work) {
  backend.profile = &profile;
  in_phase(backend, "other", work);
  backend.wait();
  backend.profile = nullptr;
}

}  // namespace halocline
