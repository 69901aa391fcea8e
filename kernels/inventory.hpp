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
  int multiprocessors = 0;
  std::size_t memory_bytes = 0;
  std::size_t shared_bytes = 0;    // the most that a block may have
  std::size_t overhead_bytes = 0;  // that a Gpu allocates for itself
};

struct GpuInventory {
  std::vector<GpuInfo> gpus;  // those that this process sees, by CUDA ordinal
  std::string why_none;
  int driver = 0;  // the latest CUDA that it supports, as 12020 for 12.2
  int toolkit = 0;
  std::vector<std::string> architectures{};  // of this build, as CMake names them
};

/// Works on a machine with no driver, and in a build without CUDA.
GpuInventory list_gpus();

/// What is left of a GPU's memory once this process has its context there.
std::size_t free_gpu_bytes(int ordinal);

}  // namespace halocline
