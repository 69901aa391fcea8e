#pragma once

#include "kernels/inventory.hpp"
#include "solver/case/case.hpp"
#include "solver/grid/field_set.hpp"

namespace halocline {

/// The memory of a flow on one slab.
struct FlowMemory {
  FieldLayout layout;
  int components;
  Index scratch_size;   // of each set of components, which the direct solver borrows
  Index tendency_size;  // the same, but statistics borrow it too
  int force_fields;
  int pressure_fields;
  int kept_fields;   // for measuring the change of a steady run
  int spare_fields;  // for what a snapshot or a sample has no idle field for
  // Of each field that is handed out.
  std::vector<Index> snapshot_bytes;
  std::vector<Index> state_bytes;
  std::vector<Index> statistics_bytes;

  FlowMemory(const Case& setup, int rank, int ranks);
  /// All that the rank which needs most allocates, on such a GPU or else on the CPU.
  static Index most_bytes(const Case& setup, int ranks, const std::optional<GpuInfo>& gpu);
};

}  // namespace halocline
