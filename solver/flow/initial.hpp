#pragma once

#include "solver/case/case.hpp"
#include "solver/grid/planes.hpp"

namespace halocline {

/// A component's initial values, from `given` or else its formula. A velocity has its noise, and is not yet projected.
PlaneSource initial_values(const Case& setup, int component, const FieldSources& given);

}  // namespace halocline
