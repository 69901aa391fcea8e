#pragma once

#include <memory>

#include "kernels/portable.hpp"

namespace halocline {

/// A stack of planes, each of `rows` real lines. A line of `length` becomes length / 2 + 1 complex modes.
struct FftShape {
  int length;
  int rows;
  int planes;
  bool across_rows;  // transform the second axis of each plane too

  int modes() const { return length / 2 + 1; }
  Index real_plane() const { return Index{length} * rows; }
  /// In doubles.
  Index spectral_plane() const { return Index{2} * modes() * rows; }
};

/// Out-of-place real FFTs without normalisation. Arrays are aligned to 16 bytes, and `work` to 256.
class RealFft {
 public:
  virtual ~RealFft() = default;
  virtual void forward(double* real, double* spectrum, double* work) = 0;
  /// Destroys the spectrum.
  virtual void inverse(double* spectrum, double* real, double* work) = 0;
};

/// `work_size` is the number of doubles that the caller will lend as `work`.
std::unique_ptr<RealFft> plan_fft(Cpu& cpu, FftShape shape, Index work_size);
std::unique_ptr<RealFft> plan_fft(Gpu& gpu, FftShape shape, Index work_size);

}  // namespace halocline
