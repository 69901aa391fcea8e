#include "solver/run/slurm.hpp"

#include <cstdio>
#include <cstdlib>
#include <ctime>

#include "kernels/handle.hpp"

namespace halocline {
namespace {

/// In seconds since 1970, or 0.
double end_time() {
  if (const char* end = std::getenv("SLURM_JOB_END_TIME")) return std::atof(end);
  if (!slurm_job()) return 0;
  // Slurm sets that from 23.02 on. One id of a job array stands for all its members too, so the answer is filtered.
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
  const double end = end_time();
  return end > 0 ? std::optional(end - static_cast<double>(std::time(nullptr))) : std::nullopt;
}

}  // namespace halocline
