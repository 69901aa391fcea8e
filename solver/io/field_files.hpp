// Files of fields on the grid. docs/outputs.md gives their layout.
#pragma once

#include "solver/grid/grid.hpp"
#include "solver/grid/state.hpp"
#include "solver/io/hdf5_writer.hpp"

namespace halocline {

Scale centres_of(const Grid& grid, int axis);

/// With the scales that they need. Returns the name of one that is not finite on this rank, if any. Collective.
std::optional<std::string> write_fields(Hdf5Writer& file, const Grid& grid, const std::vector<Field>& fields);

/// Collective.
void write_snapshot(const World& world, const Path& path, const Grid& grid, const Clock& clock,
                    const std::vector<Field>& fields);

}  // namespace halocline
