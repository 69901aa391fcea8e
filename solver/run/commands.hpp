// The commands of `halocline`. They are collective, and throw BadInput or Diverged on every rank together.
#pragma once

#include "comm/binding.hpp"
#include "comm/world.hpp"
#include "solver/run/resume.hpp"

namespace halocline {

struct CaseRequest {
  Path file;
  std::vector<std::string> overrides;
};

struct RunRequest {
  CaseRequest source;
  Path output;  // empty for the default
  DeviceRequest device;
  ResumeRequest resume;
};

Case load_case(const World& world, const CaseRequest& request);

void run_case(const World& world, const RunRequest& request);
void check_case(const World& world, const CaseRequest& request, int ranks);
void list_devices(const World& world, DeviceRequest request);

}  // namespace halocline
