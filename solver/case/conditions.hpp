// The conditions of [boundary].
#pragma once

#include "solver/case/case.hpp"
#include "solver/case/node.hpp"

namespace halocline {

/// `setup` has its grid and its fluid or solid.
std::array<FaceCondition, face_count> read_boundary(const Node& root, const Case& setup);

/// Fails at a key that has no meaning unless the flow carries a temperature.
void require_temperature(const Node& node, bool is_heated);

}  // namespace halocline
