// The transforms that are made of the passes in line_passes.cuh.
#include "kernels/cosine.hpp"
#include "kernels/flow/cell_ops.hpp"
#include "kernels/gpu/fft.hpp"
#include "kernels/gpu/line_plan.cuh"
#include "kernels/gpu/relay.cuh"

namespace halocline {

/// One direction of a transform of real lines, and for a 2-D FFT of the complex columns that they become.
template <class Real>
class TiledTransform {
 public:
  TiledTransform(Gpu& gpu, Basis basis, Direction direction, int length, Lines lines)
      : gpu_(gpu), lines_(gpu, basis, direction, length, lines, true) {}

  TiledTransform(Gpu& gpu, Direction direction, FftShape shape)
      : gpu_(gpu),
        columns_(shape.across_rows ? std::make_unique<Columns>(gpu, direction, shape) : nullptr),
        lines_(gpu, Basis::fourier, direction, shape.length, {Index{shape.rows} * shape.planes, 1, 1}, true,
               columns_ ? columns_->lent_bytes() : 0) {}

  template <class Source>
  void forward(const Source& source, Real* modes, typename Source::Totals* totals = nullptr) const {
    const PointsToModes<Real, Source> along{lines_.view(), source, modes};
    if (!columns_) return run_pass(gpu_, along, totals);
    columns_->relay.run(along, TransformColumns(columns_->plan.view(), Direction::forward, modes), totals);
  }

  void inverse_of_lines(const Real* modes, Real* points) const {
    run_pass(gpu_, ModesToPoints<Real>{lines_.view(), modes, points});
  }

  void inverse(Real* modes, Real* points) const {
    if (!columns_) return inverse_of_lines(modes, points);
    columns_->relay.run(TransformColumns(columns_->plan.view(), Direction::inverse, modes),
                        ModesToPoints<Real>{lines_.view(), modes, points});
  }

 private:
  struct Columns {
    LinePlan<Real> plan;
    Relay relay;

    Columns(Gpu& gpu, Direction direction, FftShape shape)
        : plan(gpu, Basis::fourier, direction, shape.rows,
               {Index{shape.modes()} * shape.planes, shape.modes(), shape.modes()}, false),
          relay(gpu, shape.planes, shape.spectral_plane() * sizeof(Real)) {}

    /// The shared memory that the blocks of the rows get in a relay.
    int lent_bytes() const { return relay.suits(plan.view()) ? plan.view().tile_bytes() : 0; }
  };

  Gpu& gpu_;
  std::unique_ptr<Columns> columns_;
  LinePlan<Real> lines_;
};

namespace {

template <class Real>
class TiledCosine final : public LineTransform<Real> {
 public:
  TiledCosine(Gpu& gpu, Basis basis, Direction direction, int length, Lines lines)
      : direction_(direction), transform_(gpu, basis, direction, length, lines) {}

  void apply(const Real* in, Real* out) override {
    direction_ == Direction::forward ? transform_.forward(StoredLines<Real>{in}, out)
                                     : transform_.inverse_of_lines(in, out);
  }

  const TiledTransform<Real>* fusable() const override { return &transform_; }

 private:
  Direction direction_;
  TiledTransform<Real> transform_;
};

template <class Real>
class TiledFft final : public RealFft<Real> {
 public:
  TiledFft(Gpu& gpu, FftShape shape, std::unique_ptr<RealFft<Real>> library)
      : library_(std::move(library)), forward_(gpu, Direction::forward, shape) {
    if (!library_) inverse_.emplace(gpu, Direction::inverse, shape);
  }

  void forward(Real* real, Real* spectrum, Real* work) override {
    library_ ? library_->forward(real, spectrum, work) : forward_.forward(StoredLines<Real>{real}, spectrum);
  }

  void inverse(Real* spectrum, Real* real, Real* work) override {
    library_ ? library_->inverse(spectrum, real, work) : inverse_->inverse(spectrum, real);
  }

  const TiledTransform<Real>* fusable() const override { return &forward_; }

 private:
  std::unique_ptr<RealFft<Real>> library_;
  TiledTransform<Real> forward_;
  std::optional<TiledTransform<Real>> inverse_;
};

}  // namespace

template <class Real>
std::unique_ptr<RealFft<Real>> plan_tiled_fft(Gpu& gpu, FftShape shape, std::unique_ptr<RealFft<Real>> library) {
  return std::make_unique<TiledFft<Real>>(gpu, shape, std::move(library));
}

template <class Real>
std::unique_ptr<LineTransform<Real>> plan_cosine(Gpu& gpu, Basis basis, Direction direction, int length, Lines lines) {
  return std::make_unique<TiledCosine<Real>>(gpu, basis, direction, length, lines);
}

template <class Real, class Op>
void transform_cells(const TiledTransform<Real>& transform, const GridView<Real>& grid, const Op& op, Real* out,
                     typename Op::Totals* totals) {
  transform.forward(ComputedRows<Real, Op>{grid, op}, out, totals);
}

template std::unique_ptr<RealFft<float>> plan_tiled_fft(Gpu&, FftShape, std::unique_ptr<RealFft<float>>);
template std::unique_ptr<RealFft<double>> plan_tiled_fft(Gpu&, FftShape, std::unique_ptr<RealFft<double>>);
template std::unique_ptr<LineTransform<float>> plan_cosine(Gpu&, Basis, Direction, int, Lines);
template std::unique_ptr<LineTransform<double>> plan_cosine(Gpu&, Basis, Direction, int, Lines);
template void transform_cells(const TiledTransform<float>&, const GridView<float>&, const Divergence<float>&, float*,
                              MomentumTally*);
template void transform_cells(const TiledTransform<double>&, const GridView<double>&, const Divergence<double>&,
                              double*, MomentumTally*);

}  // namespace halocline
