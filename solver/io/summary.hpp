// summary.json, and the provenance that it shares with checkpoints.
#pragma once

#include "comm/placement.hpp"
#include "kernels/backend.hpp"
#include "solver/io/output_folder.hpp"
#include "solver/run/model.hpp"

namespace halocline {

/// As JSON, the same on every rank. Collective.
std::string gather_provenance(const World& world, const Placement& placement);

struct Summary {
  std::string failure;  // empty for a finished run
  Clock clock;
  std::optional<bool> is_steady;  // for a case that asks
  int ranks = 0;
  int threads = 0;
  bool on_gpus = false;
  Results results;
  double setup_seconds = 0;
  double solve_seconds = 0;
  std::optional<double> ns_per_cell_step;
  Profile phase_seconds;
  Index bytes_per_rank = 0;
  std::string provenance;
};

void write_summary(const OutputFolder& folder, const Summary& summary);

/// The step, time and change at which the folder's run finished, if it did.
std::optional<Clock> finished_clock(const OutputFolder& folder);

}  // namespace halocline
