#pragma once

#include <cstddef>
#include <filesystem>

namespace halocline {

/// The bytes that the job may still take on this node: what the kernel has available, within the limits of the job's
/// control groups, which is how Slurm and containers ration it. Tests give another `root` of /proc and /sys.
std::size_t available_host_bytes(const std::filesystem::path& root = "/");

/// What `ulimit -v` leaves to this process.
double available_address_bytes();

}  // namespace halocline
