// One square matrix applied to every line of a field.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <vector>

#include "kernels/inventory.hpp"
#include "kernels/line_transform.hpp"

namespace halocline {

/// The eigenvectors of a mirror-symmetric axis are even or odd. With the even modes at the start of a line and the odd
/// ones mirrored at its end, the product is two of half the size, and a butterfly on the side that holds the points.
enum class Fold { none, input, output };

/// Turns a point and its mirror image into their even and odd parts, or back.
HALOCLINE_HD void butterfly(double& low, double& high) {
  const double sum = low + high;
  high = low - high;
  low = sum;
}

struct LineMatrix {
  int size = 0;
  int used = 0;  // the points that take part: all, or all but the last, which becomes zero
  Fold fold = Fold::none;
  std::vector<double> entries;  // [out][in]

  int half() const { return ceil_div(used, 2); }

  /// An entry of the even (0) or odd (1) half-size matrix, or zero outside it. The middle point of an odd count is its
  /// own image: a butterfly doubles it, and it has no odd part.
  double half_entry(int parity, int out, int in) const {
    if (std::max(out, in) >= (parity == 0 ? half() : used / 2)) return 0;
    if (parity == 1) (fold == Fold::input ? out : in) = used - 1 - (fold == Fold::input ? out : in);
    return entries[Index{out} * size + in] * (fold == Fold::input && 2 * in + 1 == used ? 0.5 : 1);
  }
};

template <class Real>
std::unique_ptr<LineTransform<Real>> plan_matmul(Cpu& cpu, const LineMatrix& matrix, Lines lines);
template <class Real>
std::unique_ptr<LineTransform<Real>> plan_matmul(Gpu& gpu, const LineMatrix& matrix, Lines lines);

// What a plan allocates: on the host, on a GPU, or on whichever is given. The matrix needs no entries.
inline Index matmul_bytes(const LineMatrix& matrix) {
  return Index{matrix.size} * matrix.size * Index{sizeof(double)} / (matrix.fold == Fold::none ? 1 : 2);
}
Index matmul_bytes(const GpuInfo& gpu, const LineMatrix& matrix, Lines lines, int value_bytes);
inline Index matmul_bytes([[maybe_unused]] const std::optional<GpuInfo>& gpu, const LineMatrix& matrix,
                          [[maybe_unused]] Lines lines, [[maybe_unused]] int value_bytes) {
#ifdef HALOCLINE_CUDA
  if (gpu) return matmul_bytes(*gpu, matrix, lines, value_bytes);
#endif
  return matmul_bytes(matrix);
}

}  // namespace halocline
