#pragma once

#include <memory>

#include "kernels/line_transform.hpp"

namespace halocline {

/// A stack of planes, each of `rows` real lines. A line of `length` becomes length / 2 + 1 complex modes.
struct FftShape {
  int length;
  int rows;
  int planes;
  bool across_rows;  // transform the second axis of each plane too

  int modes() const { return length / 2 + 1; }
  Index real_plane() const { return Index{length} * rows; }
  /// In real numbers.
  Index spectral_plane() const { return Index{2} * modes() * rows; }
};

/// Out-of-place real FFTs without normalisation. Arrays are aligned to 16 bytes, and `work` to 256.
template <class Real>
class RealFft {
 public:
  virtual ~RealFft() = default;
  virtual void forward(Real* real, Real* spectrum, Real* work) = 0;
  /// Destroys the spectrum.
  virtual void inverse(Real* spectrum, Real* real, Real* work) = 0;

  /// Not null where `transform_cells` can stand in for `forward`.
  virtual const TiledTransform<Real>* fusable() const { return nullptr; }
};

/// `work_size` is the number of values that the caller will lend as `work`.
template <class Real>
std::unique_ptr<RealFft<Real>> plan_fft(Cpu& cpu, FftShape shape, Index work_size);
template <class Real>
std::unique_ptr<RealFft<Real>> plan_fft(Gpu& gpu, FftShape shape, Index work_size);

}  // namespace halocline
