#pragma once

#include "solver/grid/grid.hpp"
#include "solver/grid/planes.hpp"

namespace halocline {

/// The fields of one grid at the points of another, by linear interpolation, with the one box stretched onto the
/// other. 2-D fields are the same at every z of a 3-D grid. Those that are no component of a flow are left out.
FieldSources interpolate(const FieldSources& fields, const Grid& from, const Grid& to);

}  // namespace halocline
