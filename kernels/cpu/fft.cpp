#include "kernels/fft.hpp"

#include <fftw3.h>

#include <stdexcept>

#include "kernels/handle.hpp"

namespace halocline {
namespace {

fftw_complex* as_complex(double* values) { return reinterpret_cast<fftw_complex*>(values); }

/// One plan for a plane, which the threads run on a plane each.
class FftwTransform final : public RealFft {
 public:
  explicit FftwTransform(FftShape shape) : shape_(shape) {
    const Handle<void*, fftw_free> real_memory(fftw_alloc_real(shape.real_plane()));
    const Handle<void*, fftw_free> spectral_memory(fftw_alloc_real(shape.spectral_plane()));
    auto* real = static_cast<double*>(real_memory.get());
    auto* spectrum = static_cast<fftw_complex*>(spectral_memory.get());

    const std::array<int, 2> sizes{shape.rows, shape.length};
    const int rank = shape.across_rows ? 2 : 1;
    const int* size = sizes.data() + 2 - rank;
    const int lines = shape.across_rows ? 1 : shape.rows;
    // A plan chosen by timing could differ after a restart, and with it the last bits.
    const unsigned flags = FFTW_ESTIMATE | (shape.real_plane() % 2 == 0 ? 0 : FFTW_UNALIGNED);
    forward_ = Plan(fftw_plan_many_dft_r2c(rank, size, lines, real, nullptr, 1, shape.length, spectrum, nullptr, 1,
                                           shape.modes(), flags));
    inverse_ = Plan(fftw_plan_many_dft_c2r(rank, size, lines, spectrum, nullptr, 1, shape.modes(), real, nullptr, 1,
                                           shape.length, flags));
    if (forward_.get() == nullptr || inverse_.get() == nullptr) throw std::runtime_error("FFTW could not make a plan");
  }

  void forward(double* real, double* spectrum, double* /*work*/) override {
#pragma omp parallel for schedule(static)
    for (int k = 0; k < shape_.planes; ++k) {
      fftw_execute_dft_r2c(forward_.get(), real + k * shape_.real_plane(),
                           as_complex(spectrum + k * shape_.spectral_plane()));
    }
  }

  void inverse(double* spectrum, double* real, double* /*work*/) override {
#pragma omp parallel for schedule(static)
    for (int k = 0; k < shape_.planes; ++k) {
      fftw_execute_dft_c2r(inverse_.get(), as_complex(spectrum + k * shape_.spectral_plane()),
                           real + k * shape_.real_plane());
    }
  }

 private:
  using Plan = Handle<fftw_plan, fftw_destroy_plan>;

  FftShape shape_;
  Plan forward_;
  Plan inverse_;
};

}  // namespace

std::unique_ptr<RealFft> plan_fft(Cpu& /*cpu*/, FftShape shape, Index /*work_size*/) {
  return std::make_unique<FftwTransform>(shape);
}

}  // namespace halocline
