#include "kernels/fft.hpp"

#include "kernels/cpu/fftw.hpp"

namespace halocline {
namespace {

/// One plan for a plane, which the threads run on a plane each.
template <class Real>
class FftwTransform final : public RealFft<Real> {
 public:
  explicit FftwTransform(FftShape shape) : shape_(shape) {
    const Handle<void*, fftw_free> real_memory(fftw_alloc_real(shape.real_plane()));
    const Handle<void*, fftw_free> spectral_memory(fftw_alloc_real(shape.spectral_plane()));
    auto* real = static_cast<Real*>(real_memory.get());
    auto* spectrum = static_cast<Complex*>(spectral_memory.get());

    const std::array<int, 2> sizes{shape.rows, shape.length};
    const int rank = shape.across_rows ? 2 : 1;
    const int* size = sizes.data() + 2 - rank;
    const int lines = shape.across_rows ? 1 : shape.rows;
    const bool is_aligned = (shape.real_plane() | shape.spectral_plane()) * sizeof(Real) % 16 == 0;
    const unsigned flags = fftw_effort | (is_aligned ? 0 : FFTW_UNALIGNED);
    forward_ = Plan(checked(Fftw<Real>::plan_forward(rank, size, lines, real, nullptr, 1, shape.length, spectrum,
                                                     nullptr, 1, shape.modes(), flags)));
    inverse_ = Plan(checked(Fftw<Real>::plan_inverse(rank, size, lines, spectrum, nullptr, 1, shape.modes(), real,
                                                     nullptr, 1, shape.length, flags)));
  }

  void forward(Real* real, Real* spectrum, Real* /*work*/) override {
#pragma omp parallel for schedule(static)
    for (int k = 0; k < shape_.planes; ++k) {
      Fftw<Real>::forward(forward_.get(), real + k * shape_.real_plane(),
                          as_complex(spectrum + k * shape_.spectral_plane()));
    }
  }

  void inverse(Real* spectrum, Real* real, Real* /*work*/) override {
#pragma omp parallel for schedule(static)
    for (int k = 0; k < shape_.planes; ++k) {
      Fftw<Real>::inverse(inverse_.get(), as_complex(spectrum + k * shape_.spectral_plane()),
                          real + k * shape_.real_plane());
    }
  }

 private:
  using Plan = typename Fftw<Real>::Plan;
  using Complex = typename Fftw<Real>::Complex;

  static Complex* as_complex(Real* values) { return reinterpret_cast<Complex*>(values); }

  FftShape shape_;
  Plan forward_;
  Plan inverse_;
};

}  // namespace

template <class Real>
std::unique_ptr<RealFft<Real>> plan_fft(Cpu& /*cpu*/, FftShape shape, Index /*work_size*/) {
  return std::make_unique<FftwTransform<Real>>(shape);
}

template std::unique_ptr<RealFft<float>> plan_fft(Cpu&, FftShape, Index);
template std::unique_ptr<RealFft<double>> plan_fft(Cpu&, FftShape, Index);

}  // namespace halocline
