// Upper bounds on how long work takes, for as long as it has not been timed. They are far above any real machine's.
#pragma once

#include <cmath>

#include "solver/grid/grid.hpp"

namespace halocline {

/// Work that has been timed is not taken for a hang until it takes this many times as long.
inline constexpr double tolerated_slowdown = 10;

/// For reading or writing, by all ranks together.
inline double most_seconds_for_bytes(double bytes) { return bytes / 50e6; }

/// For the set-up, or for one step.
inline double most_seconds_for_grid(const Grid& grid, int ranks) {
  const double cells = static_cast<double>(grid.cells()) / ranks;
  double seconds = 1e-6 * cells;
  for (const int d : {X, Y}) {
    // A walled axis has a dense matrix to find and to apply.
    const double length = grid.axes[d].periodic ? 0 : grid.axes[d].cells();
    seconds += 1e-9 * (std::pow(length, 3) + length * cells);
  }
  return seconds;
}

}  // namespace halocline
