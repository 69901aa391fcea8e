// How fields pass between a model and formulas or files: through the host, a few planes at a time.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>
#include <vector>

#include "kernels/portable.hpp"

namespace halocline {

/// Fills `values` with some planes of a field, counted in the whole grid.
using PlaneSource = std::function<void(Range planes, std::span<double> values)>;

/// The same source, which also raises `largest` to the largest magnitude that it has given.
inline PlaneSource noting_largest(PlaneSource source, double& largest) {
  return [source = std::move(source), &largest](Range planes, std::span<double> values) {
    source(planes, values);
    for (const double value : values) largest = std::max(largest, std::abs(value));
  };
}

/// Calls take(piece, values) on pieces of `source` that cover `planes`. Pieces are small, so that no host holds a copy
/// of a field and no I/O call nears the 2 GiB that MPI can count.
template <class Take>
void for_each_piece(const PlaneSource& source, Range planes, int plane_size, Take take) {
  constexpr int piece_values = 1 << 22;
  const int piece_planes = std::min(std::max(piece_values / plane_size, 1), planes.size());
  std::vector<double> storage(Index{piece_planes} * plane_size);
  for (int k = planes.begin; k < planes.end; k += piece_planes) {
    const Range piece{k, std::min(k + piece_planes, planes.end)};
    const std::span values(storage.data(), Index{piece.size()} * plane_size);
    source(piece, values);
    take(piece, values);
  }
}

}  // namespace halocline
