// A linear map applied to every line of a field.
#pragma once

#include "kernels/grid_view.hpp"

namespace halocline {

/// The points of a line are `stride` apart, and that many lines interleave: 1 for the rows of a plane, and the length
/// of a row for its columns. The two strides are equal unless one is 1, which transposes each plane.
struct Lines {
  Index count;
  int in_stride;
  int out_stride;

  Lines reversed() const { return {count, out_stride, in_stride}; }
};

template <class Integer>
HALOCLINE_HD Index line_start(Integer line, int stride, int size) {
  return Index{line / stride} * stride * size + line % stride;
}

enum class Direction { forward, inverse };

/// The eigenvectors of a uniform axis: periodic, between walls that nothing crosses, or between walls held at zero.
enum class Basis { fourier, cosine, sine };

/// Whether a length has no prime factor above `largest`.
inline bool has_small_factors(int length, int largest = 7) {
  for (int factor = 2; factor <= largest; ++factor) {
    while (length % factor == 0) length /= factor;
  }
  return length == 1;
}

/// A transform by the GPU's passes in gpu/line_passes.cuh.
template <class Real>
class TiledTransform;

/// Whether those take such lines, where a block may have `shared_bytes`.
inline bool fits_line_fft(std::size_t shared_bytes, int length, int value_bytes) {
  constexpr int padding = 128;  // of the line, and for a tally
  return length > 1 && has_small_factors(length) && std::size_t{2} * value_bytes * (length + padding) <= shared_bytes;
}

/// The forward transform of a field that is never stored: `op` computes its rows as they are read, as Divergence
/// does.
template <class Real, class Op>
void transform_cells(const TiledTransform<Real>& transform, const GridView<Real>& grid, const Op& op, Real* out,
                     typename Op::Totals* totals);

template <class Real>
class LineTransform {
 public:
  virtual ~LineTransform() = default;
  /// The arrays do not overlap, and are aligned to 16 bytes.
  virtual void apply(const Real* in, Real* out) = 0;
  /// Not null where `transform_cells` can stand in for `apply`.
  virtual const TiledTransform<Real>* fusable() const { return nullptr; }
};

}  // namespace halocline
