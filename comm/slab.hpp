#pragma once

#include <optional>

#include "kernels/grid_view.hpp"

namespace halocline {

/// A halo comes from the next rank alone, so no slab is thinner than the deepest halo.
inline constexpr int min_slab_planes = ghost_planes_above;

/// One rank's run of planes along the last axis.
struct Slab {
  Range planes;  // in the whole grid
  bool periodic;
  std::optional<int> rank_below;
  std::optional<int> rank_above;

  Slab(int total_planes, bool is_periodic, int rank, int ranks)
      : planes(share_of(total_planes, rank, ranks)), periodic(is_periodic) {
    const bool is_ring = periodic && ranks > 1;
    if (rank > 0 || is_ring) rank_below = (rank + ranks - 1) % ranks;
    if (rank < ranks - 1 || is_ring) rank_above = (rank + 1) % ranks;
  }

  End low_end() const { return end_toward(rank_below); }
  End high_end() const { return end_toward(rank_above); }

 private:
  End end_toward(std::optional<int> neighbour) const {
    return neighbour ? End::halo : periodic ? End::wrap : End::wall;
  }
};

}  // namespace halocline
