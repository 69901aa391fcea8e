#pragma once

#include <memory>

#include "comm/world.hpp"
#include "kernels/buffer.hpp"
#include "kernels/matmul.hpp"
#include "solver/elliptic/laplacian.hpp"
#include "solver/elliptic/spectral_layout.hpp"

namespace halocline {

/// Takes every plane of a slab to the eigenmodes of the Laplacian in x and y, and back.
/// The spectrum lies at the start of the scratch space that the caller lends.
template <class Backend>
class PlaneTransform {
 public:
  PlaneTransform(Backend& backend, const World& world, const Grid& grid, SpectralLayout layout, Index scratch_size)
      : backend_(backend), layout_(layout), nx_(grid.axes[X].cells()), ny_(grid.axes[Y].cells()) {
    if (layout.is_complex()) fft_ = plan_fft(backend, layout.shape, scratch_size - layout.min_scratch());
    const auto prepare = [&](int d, int fourier_modes) {
      const Axis& axis = grid.axes[d];
      if ((d == X ? layout.x : layout.y) == AxisMethod::matmul) return prepare_matrices(world, axis, matrices_[d]);
      gain_ *= axis.cells();
      return fourier_eigenvalues(axis, fourier_modes);
    };
    const std::vector<double> along_rows = prepare(layout.transposed ? Y : X, layout.shape.modes());
    const std::vector<double> across_rows = prepare(layout.transposed ? X : Y, layout.shape.rows);
    for (const double across : across_rows) {
      for (const double along : along_rows) eigenvalues_.push_back(across + along);
    }
  }

  /// By column of the spectrum.
  const std::vector<double>& eigenvalues() const { return eigenvalues_; }
  /// The factor by which a field grows on its way there and back.
  double gain() const { return gain_; }

  void forward(double* field, double* scratch) {
    const auto [spectrum, between, work] = divide(scratch);
    double* after_x = layout_.has_two_passes() ? between : spectrum;
    if (layout_.x == AxisMethod::fft) {
      fft_->forward(field, after_x, work);
    } else if (layout_.transposed) {
      multiply(backend_, {nx_, ny_, nx_, planes(), shared(matrices_[X].forward), {field, true}, after_x});
      fft_->forward(after_x, spectrum, work);
    } else {
      multiply_along_x(matrices_[X].forward, field, after_x);
    }
    if (layout_.y == AxisMethod::matmul) multiply_along_y(matrices_[Y].forward, after_x, spectrum);
  }

  void inverse(double* scratch, double* field) {
    const auto [spectrum, between, work] = divide(scratch);
    double* before_x = layout_.has_two_passes() ? between : spectrum;
    if (layout_.y == AxisMethod::matmul) multiply_along_y(matrices_[Y].inverse, spectrum, before_x);
    if (layout_.x == AxisMethod::fft) {
      fft_->inverse(before_x, field, work);
    } else if (layout_.transposed) {
      fft_->inverse(spectrum, before_x, work);
      multiply(backend_, {ny_, nx_, nx_, planes(), {before_x, true}, shared(matrices_[X].inverse, true), field});
    } else {
      multiply_along_x(matrices_[X].inverse, before_x, field);
    }
  }

 private:
  using Matrix = Buffer<Backend, double>;
  struct Matrices {
    Matrix forward;
    Matrix inverse;
  };

  /// The root's modes serve all: on another processor, LAPACK might choose other signs.
  std::vector<double> prepare_matrices(const World& world, const Axis& axis, Matrices& matrices) {
    Eigenmodes modes = world.is_root() ? eigenmodes(axis) : Eigenmodes{};
    for (auto* part : {&modes.eigenvalues, &modes.forward, &modes.inverse}) world.broadcast(*part);
    matrices = {Matrix(backend_, modes.forward), Matrix(backend_, modes.inverse)};
    return modes.eigenvalues;
  }

  std::array<double*, 3> divide(double* scratch) const {
    return {scratch, scratch + layout_.spectrum_size(), scratch + layout_.min_scratch()};
  }

  int planes() const { return layout_.shape.planes; }
  static Operand shared(const Matrix& matrix, bool transposed = false) { return {matrix.data(), transposed, true}; }

  void multiply_along_x(const Matrix& matrix, const double* in, double* out) {
    multiply(backend_, {Index{ny_} * planes(), nx_, nx_, 1, {in}, shared(matrix, true), out});
  }

  void multiply_along_y(const Matrix& matrix, const double* in, double* out) {
    const int row_length = layout_.is_complex() ? 2 * layout_.shape.modes() : nx_;
    multiply(backend_, {ny_, row_length, ny_, planes(), shared(matrix), {in}, out});
  }

  Backend& backend_;
  SpectralLayout layout_;
  int nx_;
  int ny_;
  std::unique_ptr<RealFft> fft_;
  std::array<Matrices, 2> matrices_;
  std::vector<double> eigenvalues_;
  double gain_ = 1;
};

}  // namespace halocline
