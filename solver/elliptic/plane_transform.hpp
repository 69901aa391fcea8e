#pragma once

#include <memory>

#include "comm/world.hpp"
#include "kernels/matmul.hpp"
#include "solver/elliptic/laplacian.hpp"
#include "solver/elliptic/spectral_layout.hpp"

namespace halocline {

/// Takes every plane of a slab to the eigenmodes of the Laplacian in x and y, and back.
/// The spectrum lies at the start of the scratch space that the caller lends.
template <class Backend, class Real>
class PlaneTransform {
 public:
  PlaneTransform(Backend& backend, const World& world, const Grid& grid, const BoxConditions& conditions,
                 SpectralLayout layout, Index scratch_size)
      : layout_(layout) {
    if (layout.is_complex()) fft_ = plan_fft<Real>(backend, layout.shape, scratch_size - layout.min_scratch());
    const auto prepare = [&](int d, int fourier_modes) {
      const Axis& axis = grid.axes[d];
      if ((d == X ? layout.x : layout.y) != AxisMethod::matmul) {
        gain_ *= axis.cells();
        return fourier_eigenvalues(axis, fourier_modes);
      }
      const Eigenmodes modes = shared_eigenmodes(world, axis, conditions[d]);
      const Lines lines = lines_along(d, grid);
      forward_[d] = plan_matmul<Real>(backend, modes.forward, lines);
      inverse_[d] = plan_matmul<Real>(backend, modes.inverse, {lines.count, lines.out_stride, lines.in_stride});
      return modes.eigenvalues;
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

  void forward(Real* field, Real* scratch) {
    const auto [spectrum, between, work] = divide(scratch);
    Real* after_x = layout_.has_two_passes() ? between : spectrum;
    if (layout_.x == AxisMethod::fft) fft_->forward(field, after_x, work);
    if (layout_.x == AxisMethod::matmul) forward_[X]->apply(field, after_x);
    if (layout_.transposed) fft_->forward(after_x, spectrum, work);
    if (layout_.y == AxisMethod::matmul) forward_[Y]->apply(after_x, spectrum);
  }

  void inverse(Real* scratch, Real* field) {
    const auto [spectrum, between, work] = divide(scratch);
    Real* before_x = layout_.has_two_passes() ? between : spectrum;
    if (layout_.y == AxisMethod::matmul) inverse_[Y]->apply(spectrum, before_x);
    if (layout_.transposed) fft_->inverse(spectrum, before_x, work);
    if (layout_.x == AxisMethod::matmul) inverse_[X]->apply(before_x, field);
    if (layout_.x == AxisMethod::fft) fft_->inverse(before_x, field, work);
  }

 private:
  /// The root's modes serve all: on another processor, LAPACK might choose other signs.
  static Eigenmodes shared_eigenmodes(const World& world, const Axis& axis, LineConditions conditions) {
    Eigenmodes modes = eigenmodes(axis, conditions);
    for (auto* part : {&modes.eigenvalues, &modes.forward.entries, &modes.inverse.entries}) world.broadcast(*part);
    return modes;
  }

  /// On the way to the spectrum.
  Lines lines_along(int d, const Grid& grid) const {
    const Index planes = layout_.shape.planes;
    const int ny = grid.axes[Y].cells();
    if (d == X) return {planes * ny, 1, layout_.transposed ? ny : 1};
    const int row_length = layout_.is_complex() ? 2 * layout_.shape.modes() : grid.axes[X].cells();
    return {planes * row_length, row_length, row_length};
  }

  std::array<Real*, 3> divide(Real* scratch) const {
    return {scratch, scratch + layout_.spectrum_size(), scratch + layout_.min_scratch()};
  }

  SpectralLayout layout_;
  std::unique_ptr<RealFft<Real>> fft_;
  std::array<std::unique_ptr<Matmul<Real>>, 2> forward_;
  std::array<std::unique_ptr<Matmul<Real>>, 2> inverse_;
  std::vector<double> eigenvalues_;
  double gain_ = 1;
};

}  // namespace halocline
