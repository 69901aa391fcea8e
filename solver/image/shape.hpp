#pragma once

#include <cstdint>
#include <vector>

#include "kernels/portable.hpp"

namespace halocline {

/// The lengths of an array's axes as a file states them, slowest first. They may be anything.
using Extents = std::vector<std::uint64_t>;

/// Without the leading and trailing axes of length 1, down to two axes. Throws BadInput unless a scan can have them.
std::vector<int> image_shape(const Extents& extents);

/// The voxels in one step along the slowest axis.
Index plane_size(const std::vector<int>& shape);

/// As a double, which cannot overflow to a small number.
double product(const Extents& extents);

}  // namespace halocline
