#include "comm/host_memory.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>

namespace halocline {
namespace {

TEST(HostMemory, IsTheLeastOfTheNodeAndEveryGroupAroundTheJob) {
  const auto root = std::filesystem::temp_directory_path() / ("halocline-memory-" + std::to_string(getpid()));
  const auto write = [&](const std::string& name, const std::string& text) {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text;
  };
  write("proc/meminfo", "MemTotal: 900 kB\nMemAvailable: 800 kB\nBuffers: 1 kB\n");
  write("proc/self/cgroup", "4:memory:/slurm/job\n1:cpu:/other\n0::/slurm/job/step\n");
  EXPECT_EQ(available_host_bytes(root), 800 * 1024);
  write("sys/fs/cgroup/slurm/job/step/memory.max", "max\n");
  write("sys/fs/cgroup/slurm/job/memory.max", "70000\n");
  EXPECT_EQ(available_host_bytes(root), 70000);
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
  write("sys/fs/cgroup/memory/slurm/job/memory.limit_in_bytes", "60000\n");
  EXPECT_EQ(available_host_bytes(root), 60000);
  std::filesystem::remove_all(root);
}

}  // namespace
}  // namespace halocline
