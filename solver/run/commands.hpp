// The commands of `halocline`. They are collective, and throw BadInput or Diverged on every rank together.
#pragma once

#include "comm/binding.hpp"
#include "comm/world.hpp"
#include "kernels/backend.hpp"
#include "solver/run/resume.hpp"

namespace halocline {

/// What lasts from the start of the process to its end.
struct Job {
  const World& world;
  Watchdog& watchdog;
  Stopwatch start;
};

struct CaseRequest {
  Path file;
  std::vector<std::string> overrides;
};

struct RunRequest {
  CaseRequest source;
  Path output;  // empty for the default
  DeviceRequest device;
  ResumeRequest resume;
  std::optional<double> wall_time;  // in seconds
  bool profiles = false;
};

Case load_case(const World& world, const CaseRequest& request);

ExitStatus run_case(const Job& job, const RunRequest& request);
void check_case(const World& world, const CaseRequest& request, int ranks);
void inspect_checkpoint(const Job& job, const Path& path);
void list_devices(const World& world, DeviceRequest request);

}  // namespace halocline
