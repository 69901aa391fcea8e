#include "kernels/gpu/fft.hpp"

#include <cufftXt.h>
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <stdexcept>
#include <vector>

#include "kernels/gpu/gpu.hpp"

namespace halocline {
namespace {

void check(cufftResult status, const char* action) {
  if (status != CUFFT_SUCCESS) {
    throw std::runtime_error(fmt::format("cuFFT could not {}: error {}", action, static_cast<int>(status)));
  }
}

/// A plan for one direction over some planes, with no work space of its own.
class Plan {
 public:
  Plan(Gpu& gpu, FftShape shape, int planes, cufftType direction) {
    std::array<long long, 2> sizes{shape.rows, shape.length};
    const int rank = shape.across_rows ? 2 : 1;
    const long long batch = Index{planes} * (shape.across_rows ? 1 : shape.rows);
    check(cufftCreate(handle_.receiver()), "create a plan");
    check(cufftSetAutoAllocation(handle_.get(), 0), "leave the work space to its caller");
    check(cufftMakePlanMany64(handle_.get(), rank, sizes.data() + 2 - rank, nullptr, 1, 0, nullptr, 1, 0, direction,
                              batch, &work_bytes_),
          "make a plan");
    check(cufftSetStream(handle_.get(), gpu.stream()), "set a plan's stream");
  }

  std::size_t work_bytes() const { return work_bytes_; }

  void run(void* in, void* out, void* work, int direction) const {
    check(cufftSetWorkArea(handle_.get(), work), "set a plan's work space");
    check(cufftXtExec(handle_.get(), in, out, direction), "run a transform");
  }

 private:
  Handle<cufftHandle, cufftDestroy, -1> handle_;
  std::size_t work_bytes_ = 0;
};

template <class Real>
struct Plans {
  static constexpr bool is_single = std::is_same_v<Real, float>;
  Plan forward;
  Plan inverse;

  Plans(Gpu& gpu, FftShape shape, int planes)
      : forward(gpu, shape, planes, is_single ? CUFFT_R2C : CUFFT_D2Z),
        inverse(gpu, shape, planes, is_single ? CUFFT_C2R : CUFFT_Z2D) {}
  std::size_t work_bytes() const { return std::max(forward.work_bytes(), inverse.work_bytes()); }
};

/// Transforms all planes in one call where the lent work space allows. Sizes with large prime factors want several
/// times the field, and go in batches.
template <class Real>
class CufftTransform final : public RealFft<Real> {
 public:
  CufftTransform(Gpu& gpu, FftShape shape, std::size_t lent_bytes) : shape_(shape), batch_(shape.planes) {
    plans_.emplace_back(gpu, shape, batch_);
    while (plans_.front().work_bytes() > lent_bytes && batch_ > 2) {
      batch_ = round_up(batch_ / 2, 2);  // even, so that every batch starts on a complex number
      plans_.front() = Plans<Real>(gpu, shape, batch_);
    }
    if (shape.planes % batch_ != 0) plans_.emplace_back(gpu, shape, shape.planes % batch_);
    const std::size_t needed = std::max(plans_.front().work_bytes(), plans_.back().work_bytes());
    if (needed > lent_bytes) own_work_ = gpu.allocate(needed);
  }

  void forward(Real* real, Real* spectrum, Real* work) override {
    for (int k = 0; k < shape_.planes; k += batch_) {
      plans_at(k).forward.run(real + k * shape_.real_plane(), spectrum + k * shape_.spectral_plane(), work_space(work),
                              CUFFT_FORWARD);
    }
  }

  void inverse(Real* spectrum, Real* real, Real* work) override {
    for (int k = 0; k < shape_.planes; k += batch_) {
      plans_at(k).inverse.run(spectrum + k * shape_.spectral_plane(), real + k * shape_.real_plane(), work_space(work),
                              CUFFT_INVERSE);
    }
  }

 private:
  const Plans<Real>& plans_at(int plane) const {
    return plane + batch_ <= shape_.planes ? plans_.front() : plans_.back();
  }
  void* work_space(Real* lent) const { return own_work_.get() != nullptr ? own_work_.get() : lent; }

  FftShape shape_;
  int batch_;
  std::vector<Plans<Real>> plans_;  // for a full batch, then for the remainder if there is one
  Gpu::Memory own_work_;
};

}  // namespace

template <class Real>
std::unique_ptr<RealFft<Real>> plan_fft(Gpu& gpu, FftShape shape, Index work_size) {
  const int across = shape.across_rows ? shape.rows : 2;
  const auto fits = [&](int length) { return fits_line_fft(gpu.info().shared_bytes, length, sizeof(Real)); };
  const auto by_cufft = [&] { return std::make_unique<CufftTransform<Real>>(gpu, shape, work_size * sizeof(Real)); };
  if (!fits(shape.length) || !fits(across)) return by_cufft();
  // At powers of two cuFFT runs at copy speed. Ours gains only by fusing, on short lines or in a relay.
  if (!std::has_single_bit<unsigned>(shape.length) || !std::has_single_bit<unsigned>(across)) {
    return plan_tiled_fft<Real>(gpu, shape, nullptr);
  }
  const bool fusing_pays = shape.length <= (shape.across_rows ? 2048 : 512) && across <= 512;
  return fusing_pays ? plan_tiled_fft<Real>(gpu, shape, by_cufft()) : by_cufft();
}

template std::unique_ptr<RealFft<float>> plan_fft(Gpu&, FftShape, Index);
template std::unique_ptr<RealFft<double>> plan_fft(Gpu&, FftShape, Index);

}  // namespace halocline
