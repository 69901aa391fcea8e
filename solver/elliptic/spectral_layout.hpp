#pragma once

#include "kernels/fft.hpp"
#include "solver/grid/grid.hpp"

namespace halocline {

/// Between walls the modes are real: cosines, sines, or any eigenvectors through a matmul.
enum class AxisMethod { none, fft, real_modes };

/// How the planes of a grid are diagonalised, and the shape of the result.
///
/// A real FFT runs along rows. Where only y has one, the pass along x transposes each plane on the way.
struct SpectralLayout {
  AxisMethod x;
  AxisMethod y;
  bool transposed;
  FftShape shape;  // of the planes as the FFT sees them

  SpectralLayout(const Grid& grid, int planes)
      : x(method_for(grid.axes[X])),
        y(grid.axes[Y].is_flat() ? AxisMethod::none : method_for(grid.axes[Y])),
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

 private:
  static AxisMethod method_for(const Axis& axis) {
    return axis.periodic && !axis.is_flat() ? AxisMethod::fft : AxisMethod::real_modes;
  }
};

}  // namespace halocline
