#include "comm/host_memory.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <string>

namespace halocline {

std::size_t available_host_bytes(const std::filesystem::path& root) {
  std::size_t bytes = std::numeric_limits<std::size_t>::max();
  std::ifstream memory(root / "proc/meminfo");
  for (std::string word; memory >> word;) {
    if (word == "MemAvailable:" && memory >> bytes) bytes *= 1024;
  }

  // A line is ID:CONTROLLERS:/GROUP, with no controllers in version 2. A group's limit binds all those inside it.
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool is_version_2 = line.starts_with("0::/");
    if (!is_version_2 && !line.contains(":memory:/")) continue;
    std::filesystem::path folder = root / (is_version_2 ? "sys/fs/cgroup" : "sys/fs/cgroup/memory");
    for (const auto& part : std::filesystem::path(line.substr(line.find('/')))) {
      folder /= part.relative_path();
      std::size_t limit = 0;
      if (std::ifstream(folder / (is_version_2 ? "memory.max" : "memory.limit_in_bytes")) >> limit) {
        bytes = std::min(bytes, limit);
      }
    }
  }
  return bytes;
}

double available_address_bytes() {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &limit);
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  return static_cast<double>(limit.rlim_cur) - pages * static_cast<double>(sysconf(_SC_PAGE_SIZE));
}

}  // namespace halocline
