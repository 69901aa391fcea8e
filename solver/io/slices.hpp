#pragma once

#include "comm/world.hpp"
#include "solver/case/case.hpp"
#include "solver/grid/state.hpp"

namespace halocline {

/// A field at the cell centres on a plane, linear between the two nearest layers. Beyond the outermost centres of a
/// walled axis, the plane moves to them. Only those layers leave the device, and the result owns its values.
/// Collective.
Field slice_of(const World& world, const Grid& grid, const Field& field, Plane plane);

}  // namespace halocline
