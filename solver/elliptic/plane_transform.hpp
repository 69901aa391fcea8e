#pragma once

#include <memory>

#include "comm/world.hpp"
#include "kernels/cosine.hpp"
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
      if ((d == X ? layout.x : layout.y) != AxisMethod::real_modes) {
        gain_ *= axis.cells();
        return uniform_eigenvalues(axis, Basis::fourier, fourier_modes);
      }
      const Lines lines = lines_along(d, grid);
      const std::optional<Basis> basis = conditions[d].fast_basis(axis);
      if (basis) forward_[d] = plan_cosine<Real>(backend, *basis, Direction::forward, axis.cells(), lines);
      if (forward_[d]) {
        inverse_[d] = plan_cosine<Real>(backend, *basis, Direction::inverse, axis.cells(), lines.reversed());
        gain_ *= 2 * axis.cells();
        return uniform_eigenvalues(axis, *basis, axis.cells());
      }
      const Eigenmodes modes = shared_eigenmodes(world, axis, conditions[d]);
      forward_[d] = plan_matmul<Real>(backend, modes.forward, lines);
      inverse_[d] = plan_matmul<Real>(backend, modes.inverse, lines.reversed());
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

  /// The pass along x, where it can compute its own input. Else null.
  const LineFft<Real>* fusable() const {
    return layout_.x == AxisMethod::fft ? fft_->fusable() : forward_[X]->fusable();
  }
  /// Where that pass leaves its result.
  Real* after_x(Real* scratch) const { return scratch + (layout_.has_two_passes() ? layout_.spectrum_size() : 0); }

  /// A null `field` says that the pass along x is done.
  void forward(Real* field, Real* spectrum) {
    Real* const between = after_x(spectrum);
    if (layout_.x == AxisMethod::fft) {
      field != nullptr ? fft_->forward(field, between, work(spectrum)) : fft_->forward_across_rows(between);
    }
    if (layout_.x == AxisMethod::real_modes && field != nullptr) forward_[X]->apply(field, between);
    if (layout_.transposed) fft_->forward(between, spectrum, work(spectrum));
    if (layout_.y == AxisMethod::real_modes) forward_[Y]->apply(between, spectrum);
  }

  void inverse(Real* spectrum, Real* field) {
    Real* const between = after_x(spectrum);
    if (layout_.y == AxisMethod::real_modes) inverse_[Y]->apply(spectrum, between);
    if (layout_.transposed) fft_->inverse(spectrum, between, work(spectrum));
    if (layout_.x == AxisMethod::real_modes) inverse_[X]->apply(between, field);
    if (layout_.x == AxisMethod::fft) fft_->inverse(between, field, work(spectrum));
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

  Real* work(Real* scratch) const { return scratch + layout_.min_scratch(); }

  SpectralLayout layout_;
  std::unique_ptr<RealFft<Real>> fft_;
  std::array<std::unique_ptr<LineTransform<Real>>, 2> forward_;
  std::array<std::unique_ptr<LineTransform<Real>>, 2> inverse_;
  std::vector<double> eigenvalues_;
  double gain_ = 1;
};

}  // namespace halocline
