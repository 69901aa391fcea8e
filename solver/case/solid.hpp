// The tables of the heat equation: [material], [[phase]] and [solver].
#pragma once

#include "solver/case/case.hpp"
#include "solver/case/node.hpp"

namespace halocline {

/// `setup` has its grid, and knows whether it has a time.
Solid read_solid(const Node& root, const Case& setup);

}  // namespace halocline
