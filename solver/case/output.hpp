// What is read of a run, and when: [output], [statistics] and [probes].
#pragma once

#include "solver/case/case.hpp"
#include "solver/case/node.hpp"

namespace halocline {

/// `setup` has its grid and its physics.
Output read_output(const Node& table, const Case& setup);
std::optional<Averaging> read_statistics(const Node& root, const Grid& grid);
std::vector<Probe> read_probes(const Node& table, const Grid& grid);

}  // namespace halocline
