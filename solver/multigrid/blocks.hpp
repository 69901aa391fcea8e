#pragma once

#include "solver/grid/grid.hpp"

namespace halocline {

/// The tensor-product grid of blocks within which a level's nodes are joined. It starts as the cells.
class Blocks {
 public:
  explicit Blocks(const Grid& grid);

  /// Pairs the narrowest neighbours on all axes, so that blocks tend toward cubes however the grid is stretched: a
  /// sweep smooths along strong couplings alone. No block spans one of the `cuts` in z, which are in order.
  void coarsen(const std::vector<double>& cuts);

  /// One more than there are blocks.
  const std::vector<double>& faces(int axis) const { return faces_[axis]; }
  const std::vector<int>& has_grown(int axis) const { return has_grown_[axis]; }
  Index count() const;
  /// Between any two of the cuts.
  Index fewest_layers(const std::vector<double>& cuts) const;

 private:
  void pair(int axis, const std::vector<double>& cuts);

  std::array<std::vector<double>, 3> faces_;
  std::array<std::vector<int>, 3> has_grown_;
  double widest_pair_ = 0;
};

}  // namespace halocline
