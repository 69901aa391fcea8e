#pragma once

#include <optional>
#include <string>

namespace halocline {

struct SlurmJob {
  std::string id;  // which it keeps when it is requeued
  int restarts = 0;
};

/// The one that this process is part of.
std::optional<SlurmJob> slurm_job();

/// Nothing outside Slurm, or where the job has no time limit.
std::optional<double> seconds_left_in_slurm_job();

}  // namespace halocline
