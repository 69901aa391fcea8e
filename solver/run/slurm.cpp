#include "solver/run/slurm.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <ctime>

#include "kernels/handle.hpp"

namespace halocline {
namespace {

/// In seconds since 1970, or 0.
double ask_for_end_time() {
  // One id of a job array stands for all its members too, so the answer is filtered.
  const Handle<FILE*, pclose> answer(
      popen(R"(SLURM_TIME_FORMAT=%s timeout 20 squeue -h -j "$SLURM_JOB_ID" -o '%A %e' 2>/dev/null |)"
            R"(awk '$1 == ENVIRON["SLURM_JOB_ID"] { print $2 }')",
            "r"));
  double end = 0;
  return answer.get() != nullptr && std::fscanf(answer.get(), "%lf", &end) == 1 ? end : 0;
}

}  // namespace

std::optional<SlurmJob> slurm_job() {
  const char* id = std::getenv("SLURM_JOB_ID");
  const char* restarts = std::getenv("SLURM_RESTART_COUNT");
  if (id == nullptr) return std::nullopt;
  return SlurmJob{id, restarts != nullptr ? std::atoi(restarts) : 0};
}

std::optional<double> seconds_left_in_slurm_job() {
  const auto now = static_cast<double>(std::time(nullptr));
  const char* given = std::getenv("SLURM_JOB_END_TIME");
  double end = given != nullptr ? std::atof(given) : 0;
  // Slurm gives it only from 23.02 on, and does not renew it when a job is extended.
  if (end <= now && slurm_job()) end = std::max(end, ask_for_end_time());
  return end > 0 ? std::optional(end - now) : std::nullopt;
}

}  // namespace halocline
