#include "solver/multigrid/blocks.hpp"

#include <algorithm>
#include <limits>

namespace halocline {

Blocks::Blocks(const Grid& grid) {
  for (const int d : {X, Y, Z}) faces_[d] = grid.axes[d].faces;
}

Index Blocks::count() const {
  return (std::ssize(faces_[X]) - 1) * (std::ssize(faces_[Y]) - 1) * (std::ssize(faces_[Z]) - 1);
}

Index Blocks::fewest_layers(const std::vector<double>& cuts) const {
  Index fewest = std::numeric_limits<Index>::max();
  for (std::size_t n = 1; n < cuts.size(); ++n) {
    fewest = std::min(fewest,
                      std::ranges::lower_bound(faces_[Z], cuts[n]) - std::ranges::lower_bound(faces_[Z], cuts[n - 1]));
  }
  return fewest;
}

void Blocks::coarsen(const std::vector<double>& cuts) {
  double longest = 0;
  double narrowest_pair = std::numeric_limits<double>::max();
  for (const std::vector<double>& faces : faces_) {
    longest = std::max(longest, faces.back() - faces.front());
    for (std::size_t n = 2; n < faces.size(); ++n) narrowest_pair = std::min(narrowest_pair, faces[n] - faces[n - 2]);
  }
  const Blocks finer = *this;
  // A level that is nearly as large as the one before would cost more than it gives.
  constexpr double largest_part = 0.7;
  for (widest_pair_ = std::max(2 * widest_pair_, 1.5 * std::min(narrowest_pair, longest));; widest_pair_ *= 1.25) {
    faces_ = finer.faces_;
    for (const int d : {X, Y, Z}) pair(d, d == Z ? cuts : std::vector<double>{});
    if (static_cast<double>(count()) <= largest_part * static_cast<double>(finer.count()) || widest_pair_ > longest) {
      return;
    }
  }
}

void Blocks::pair(int axis, const std::vector<double>& cuts) {
  const std::vector<double> finer = std::exchange(faces_[axis], {faces_[axis].front()});
  has_grown_[axis].clear();
  for (std::size_t n = 0; n + 1 < finer.size();) {
    const bool pairs = n + 2 < finer.size() && finer[n + 2] - finer[n] <= widest_pair_ &&
                       !std::ranges::binary_search(cuts, finer[n + 1]);
    n += pairs ? 2 : 1;
    faces_[axis].push_back(finer[n]);
    has_grown_[axis].push_back(pairs ? 1 : 0);
  }
}

}  // namespace halocline
