// The transforms that are made of passes of the kernels in line_fft.cuh.
#include "kernels/cosine.hpp"
#include "kernels/flow/cell_ops.hpp"
#include "kernels/gpu/fft.hpp"
#include "kernels/gpu/line_fft.cuh"
#include "kernels/gpu/line_plan.cuh"

namespace halocline {
namespace {

template <class Real>
class RealPass final : public LineTransform<Real> {
 public:
  RealPass(Gpu& gpu, Basis basis, Direction direction, int length, Lines lines)
      : gpu_(gpu), direction_(direction), plan_(gpu, basis, direction, length, lines, true) {}

  void apply(const Real* in, Real* out) override {
    const LineFft<Real>& fft = plan_.view();
    if (direction_ == Direction::inverse) return launch(gpu_, modes_to_points<Real>, fft.shape(), fft, in, out);
    const StoredLines<Real> source{in};
    launch(gpu_, points_to_modes<Real, StoredLines<Real>>, fft.shape(), fft, source, out, nullptr);
  }

  const LineFft<Real>* fusable() const override { return &plan_.view(); }

 private:
  Gpu& gpu_;
  Direction direction_;
  LinePlan<Real> plan_;
};

template <class Real>
class ColumnPass {
 public:
  ColumnPass(Gpu& gpu, Direction direction, FftShape shape)
      : gpu_(gpu),
        direction_(direction),
        plan_(gpu, Basis::fourier, direction, shape.rows,
              {Index{shape.modes()} * shape.planes, shape.modes(), shape.modes()}, false) {}

  void apply(Real* spectrum) const {
    const LineFft<Real>& fft = plan_.view();
    const bool is_forward = direction_ == Direction::forward;
    launch(gpu_, transform_columns<Real>, fft.shape(), fft, reinterpret_cast<Complex<Real>*>(spectrum),
           is_forward ? fft.point_slots : fft.mode_slots, is_forward ? fft.mode_slots : fft.point_slots);
  }

 private:
  Gpu& gpu_;
  Direction direction_;
  LinePlan<Real> plan_;
};

template <class Real>
class TiledFft final : public RealFft<Real> {
 public:
  TiledFft(Gpu& gpu, FftShape shape, std::unique_ptr<RealFft<Real>> library)
      : library_(std::move(library)),
        forward_rows_(gpu, Basis::fourier, Direction::forward, shape.length, rows_of(shape)),
        inverse_rows_(gpu, Basis::fourier, Direction::inverse, shape.length, rows_of(shape)) {
    if (!shape.across_rows) return;
    forward_columns_.emplace(gpu, Direction::forward, shape);
    inverse_columns_.emplace(gpu, Direction::inverse, shape);
  }

  void forward(Real* real, Real* spectrum, Real* work) override {
    if (library_) return library_->forward(real, spectrum, work);
    forward_rows_.apply(real, spectrum);
    forward_across_rows(spectrum);
  }

  void inverse(Real* spectrum, Real* real, Real* work) override {
    if (library_) return library_->inverse(spectrum, real, work);
    if (inverse_columns_) inverse_columns_->apply(spectrum);
    inverse_rows_.apply(spectrum, real);
  }

  const LineFft<Real>* fusable() const override { return forward_rows_.fusable(); }

  void forward_across_rows(Real* spectrum) override {
    if (forward_columns_) forward_columns_->apply(spectrum);
  }

 private:
  static Lines rows_of(FftShape shape) { return {Index{shape.rows} * shape.planes, 1, 1}; }

  std::unique_ptr<RealFft<Real>> library_;
  RealPass<Real> forward_rows_;
  RealPass<Real> inverse_rows_;
  std::optional<ColumnPass<Real>> forward_columns_;
  std::optional<ColumnPass<Real>> inverse_columns_;
};

}  // namespace

template <class Real>
std::unique_ptr<RealFft<Real>> plan_tiled_fft(Gpu& gpu, FftShape shape, std::unique_ptr<RealFft<Real>> library) {
  return std::make_unique<TiledFft<Real>>(gpu, shape, std::move(library));
}

template <class Real>
std::unique_ptr<LineTransform<Real>> plan_cosine(Gpu& gpu, Basis basis, Direction direction, int length, Lines lines) {
  if (!fits_line_fft(gpu.max_shared_bytes(), length, sizeof(Real))) return nullptr;
  return std::make_unique<RealPass<Real>>(gpu, basis, direction, length, lines);
}

template std::unique_ptr<RealFft<float>> plan_tiled_fft(Gpu&, FftShape, std::unique_ptr<RealFft<float>>);
template std::unique_ptr<RealFft<double>> plan_tiled_fft(Gpu&, FftShape, std::unique_ptr<RealFft<double>>);
template std::unique_ptr<LineTransform<float>> plan_cosine(Gpu&, Basis, Direction, int, Lines);
template std::unique_ptr<LineTransform<double>> plan_cosine(Gpu&, Basis, Direction, int, Lines);
template void transform_cells(Gpu&, const LineFft<float>&, const GridView<float>&, const Divergence<float>&, float*,
                              MomentumTally*);
template void transform_cells(Gpu&, const LineFft<double>&, const GridView<double>&, const Divergence<double>&, double*,
                              MomentumTally*);

}  // namespace halocline
