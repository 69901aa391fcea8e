// summary.json, and the provenance that it shares with checkpoints.
#pragma once

#include "comm/placement.hpp"
#include "comm/world.hpp"
#include "kernels/backend.hpp"
#include "solver/grid/state.hpp"
#include "solver/io/output_folder.hpp"
#include "solver/run/slurm.hpp"

namespace halocline {

/// As JSON, the same on every rank. Collective.
std::string gather_provenance(const World& world, const Placement& placement);

/// Whether it is that of this Slurm job, before it was requeued.
bool is_of_earlier_attempt(const std::string& provenance);

struct Summary {
  // Both are empty for a finished run.
  std::string failure;
  std::string stop_reason;
  Clock clock;
  std::optional<bool> is_steady;  // for a case that asks
  int ranks = 0;
  int threads = 0;
  bool on_gpus = false;
  Results results;
  double setup_seconds = 0;
  double solve_seconds = 0;
  double cell_steps = 0;
  // Of the first batch.
  Index warm_up_steps = 0;
  double warm_up_seconds = 0;
  double write_seconds = 0;
  Profile phase_seconds;
  Profile step_seconds;  // where a profile is asked for
  Index bytes_per_rank = 0;
  std::string provenance;

  std::optional<double> ns_per_cell_step() const {
    return cell_steps > 0 ? std::optional(1e9 * solve_seconds / cell_steps) : std::nullopt;
  }
};

void write_summary(const OutputFolder& folder, const Summary& summary);
/// For a failure that several ranks may meet at once.
void write_summary_if_first(const OutputFolder& folder, const Summary& summary);

/// Whether the folder's summary names one.
bool had_checkpoint(const OutputFolder& folder);

/// The step, time and change at which the folder's run finished, if it did.
std::optional<Clock> finished_clock(const OutputFolder& folder);

}  // namespace halocline
