// What a flow takes from its case before the first step.
#pragma once

#include "kernels/flow/velocity.hpp"
#include "solver/case/case.hpp"
#include "solver/grid/field_set.hpp"

namespace halocline {

/// A component of a vector formula on its own faces; zero on walls. The source throws BadInput at a value that is not
/// finite, and refers to its arguments.
PlaneSource sample_on_faces(const VectorFormula& vector, int component, const Grid& grid);

/// The initial velocity with its noise, before the projection.
PlaneSource initial_velocity(const Case& setup, int component);

std::array<std::array<Wall, 2>, 3> walls_of(const Case& setup);

/// `max_force` is the largest force along each axis.
StepRule step_rule(const Case& setup, const Vec3& max_force);

/// The memory of a flow on one slab.
struct FlowMemory {
  FieldLayout layout;
  Index scratch_size;  // of each set of three fields, which the pressure solver borrows
  int force_fields;
  Index total_bytes;

  FlowMemory(const Case& setup, Range planes, int ranks);
  /// The total of the rank that needs most.
  static Index most_bytes(const Case& setup, int ranks);
};

}  // namespace halocline
