#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace halocline {

struct GpuInfo {
  std::string name;
  std::string uuid;
  int major = 0;
  int minor = 0;
  std::size_t memory_bytes = 0;
};

struct GpuInventory {
  std::vector<GpuInfo> gpus;  // those that this process sees, by CUDA ordinal
  std::string why_none;
};

/// Works on a machine with no driver, and in a build without CUDA.
GpuInventory list_gpus();

}  // namespace halocline
