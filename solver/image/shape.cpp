#include "solver/image/shape.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <ranges>

#include "comm/errors.hpp"

namespace halocline {
namespace {

// Beyond any scanner, and low enough that a damaged header cannot overflow a count.
constexpr std::uint64_t max_length = 1 << 20;
constexpr std::uint64_t max_page_size = 1 << 30;
constexpr double max_voxels = 0x1p40;

}  // namespace

std::vector<int> image_shape(const Extents& extents) {
  const auto fault = [&](const char* reason) {
    return BadInput(fmt::format("has the shape ({}), {}", fmt::join(extents, ", "), reason));
  };
  Extents kept = extents;
  while (kept.size() > 2 && kept.front() == 1) kept.erase(kept.begin());
  while (kept.size() > 2 && kept.back() == 1) kept.pop_back();

  if (std::ranges::contains(kept, 0)) throw fault("which is empty");
  if (kept.size() < 2) throw fault("but an image has two or three axes. Reshape it to [z, y, x] or [y, x]");
  if (kept.size() > 3) throw fault("but an image has two or three axes. Save one channel of one time frame");
  if (std::ranges::max(kept) > max_length || kept.rbegin()[0] * kept.rbegin()[1] > max_page_size ||
      product(kept) > max_voxels) {
    throw fault("which is too large for a scan. The file may be damaged");
  }
  return {kept.begin(), kept.end()};
}

Index plane_size(const std::vector<int>& shape) {
  return std::ranges::fold_left(shape | std::views::drop(1), Index{1}, std::multiplies());
}

double product(const Extents& extents) { return std::ranges::fold_left(extents, 1.0, std::multiplies()); }

}  // namespace halocline
