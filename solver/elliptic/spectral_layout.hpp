#pragma once

#include "kernels/fft.hpp"
#include "solver/grid/grid.hpp"

namespace halocline {

/// Real modes are cosines, sines, or any eigenvectors through a matmul.
enum class AxisMethod { none, fft, real_modes };

inline bool has_waves(const Axis& axis) { return axis.periodic && !axis.is_flat(); }

/// A large prime factor slows cuFFT and FFTW down so much that, on a short axis, a matmul is faster.
inline bool fft_pays(const Axis& axis) {
  return has_waves(axis) && (axis.cells() >= 512 || has_small_factors(axis.cells(), 31));
}

/// How the planes of a grid are diagonalised, and the shape of the result.
///
/// A real FFT runs along rows. Where only y has one, the pass along x transposes each plane on the way.
struct SpectralLayout {
  AxisMethod x;
  AxisMethod y;
  bool transposed;
  FftShape shape;  // of the planes as the FFT sees them

  SpectralLayout(const Grid& grid, int planes, bool (*has_fft)(const Axis&) = fft_pays)
      : x(has_fft(grid.axes[X]) ? AxisMethod::fft : AxisMethod::real_modes),
        y(has_fft(grid.axes[Y])    ? AxisMethod::fft
          : grid.axes[Y].is_flat() ? AxisMethod::none
                                   : AxisMethod::real_modes),
        transposed(x == AxisMethod::real_modes && y == AxisMethod::fft),
        shape{grid.axes[transposed ? Y : X].cells(), grid.axes[transposed ? X : Y].cells(), planes,
              x == AxisMethod::fft && y == AxisMethod::fft} {}

  bool is_complex() const { return x == AxisMethod::fft || y == AxisMethod::fft; }
  /// The tridiagonal systems of a plane.
  int columns() const { return shape.rows * (is_complex() ? shape.modes() : shape.length); }
  /// In real numbers, rounded up so that what follows a spectrum stays aligned.
  Index spectrum_size() const { return round_up(Index{columns()} * (is_complex() ? 2 : 1) * shape.planes, 64); }
  /// Two passes need a place for the planes between them.
  bool has_two_passes() const { return y != AxisMethod::none && !shape.across_rows; }
  Index min_scratch() const { return spectrum_size() * (has_two_passes() ? 2 : 1); }
};

}  // namespace halocline
