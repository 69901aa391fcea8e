// The conditions of [boundary].
#pragma once

#include "solver/case/case.hpp"
#include "solver/case/node.hpp"

namespace halocline {

std::array<FaceCondition, face_count> read_boundary(const Node& root, const Grid& grid, const Fluid& fluid);

/// Fails at a key that has no meaning unless the flow carries a temperature.
void require_temperature(const Node& node, const Fluid& fluid);

}  // namespace halocline
