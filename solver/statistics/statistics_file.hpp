// statistics.h5. docs/statistics.md gives its layout.
#pragma once

#include "comm/world.hpp"
#include "solver/case/case.hpp"
#include "solver/grid/state.hpp"
#include "solver/io/files.hpp"

namespace halocline {

/// From what Model::statistics gave. Collective.
void write_statistics(const World& world, const Path& path, const Case& setup, const State& statistics);

}  // namespace halocline
