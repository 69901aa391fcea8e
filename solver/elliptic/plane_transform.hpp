#pragma once

#include <memory>

#include "comm/world.hpp"
#include "kernels/cosine.hpp"
#include "kernels/matmul.hpp"
#include "solver/elliptic/laplacian.hpp"
#include "solver/elliptic/spectral_layout.hpp"

namespace halocline {

enum class AxisTransform { fft, cosine, matmul };

/// What diagonalises x or y: on such a GPU, or else on the CPU.
inline AxisTransform transform_of(const Axis& axis, LineConditions conditions, const std::optional<GpuInfo>& gpu,
                                  int value_bytes) {
  if (fft_pays(axis)) return AxisTransform::fft;
  const bool has_cosines = conditions.fast_basis(axis) && cosine_pays(gpu, axis.cells(), value_bytes);
  return has_cosines ? AxisTransform::cosine : AxisTransform::matmul;
}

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
      if (d == Y && layout.y == AxisMethod::none) return std::vector{0.0};
      const AxisTransform transform = transform_of(axis, conditions[d], backend.info(), sizeof(Real));
      if (transform == AxisTransform::fft) {
        gain_ *= axis.cells();
        return uniform_eigenvalues(axis, Basis::fourier, fourier_modes);
      }
      const Lines lines = lines_along(d, grid);
      if (transform == AxisTransform::cosine) {
        const Basis basis = conditions[d].fast_basis(axis).value();
        forward_[d] = plan_cosine<Real>(backend, basis, Direction::forward, axis.cells(), lines);
        inverse_[d] = plan_cosine<Real>(backend, basis, Direction::inverse, axis.cells(), lines.reversed());
        gain_ *= 2 * axis.cells();
        return uniform_eigenvalues(axis, basis, axis.cells());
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

  /// What `begin_forward` does, where that can compute its own input. Else null.
  const TiledTransform<Real>* fusable() const {
    return layout_.x == AxisMethod::fft ? fft_->fusable() : forward_[X]->fusable();
  }
  /// Where it leaves its result.
  Real* after_x(Real* scratch) const { return scratch + (layout_.has_two_passes() ? layout_.spectrum_size() : 0); }

  /// Along x, and along y too where one FFT takes both.
  void begin_forward(Real* field, Real* spectrum) {
    if (layout_.x == AxisMethod::fft) fft_->forward(field, after_x(spectrum), work(spectrum));
    if (layout_.x == AxisMethod::real_modes) forward_[X]->apply(field, after_x(spectrum));
  }

  void end_forward(Real* spectrum) {
    if (layout_.transposed) fft_->forward(after_x(spectrum), spectrum, work(spectrum));
    if (layout_.y == AxisMethod::real_modes) forward_[Y]->apply(after_x(spectrum), spectrum);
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
