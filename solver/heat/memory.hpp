// The memory of a solid.
#pragma once

#include "kernels/inventory.hpp"
#include "solver/case/case.hpp"
#include "solver/elliptic/direct_solver.hpp"
#include "solver/grid/field_set.hpp"

namespace halocline {

/// The most steps in a pass. A halo comes from the next rank alone, so thin slabs take fewer.
int steps_per_pass(const Case& setup, int ranks);

/// Of any field, with the ghosts that a pass needs.
FieldLayout heat_layout(const Case& setup, const Slab& slab, int ranks);

/// The fields that a material needs beside its byte of phase.
struct MaterialFields {
  int resistivity;
  int capacity;
  int steady_source;  // which all such phases share
  int timed_sources;

  explicit MaterialFields(const Case& setup);
  int count() const { return resistivity + capacity + steady_source + timed_sources; }
};

/// What the direct solver inverts for a uniform solid.
Elliptic conduction_problem(const Case& setup);

/// All that the rank which needs most allocates, on such a GPU or else on the CPU. For multigrid, an estimate.
Index most_heat_bytes(const Case& setup, int ranks, const std::optional<GpuInfo>& gpu);

}  // namespace halocline
