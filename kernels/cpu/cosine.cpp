#include "kernels/cosine.hpp"

#include <algorithm>
#include <vector>

#include "kernels/cpu/fftw.hpp"

namespace halocline {
namespace {

/// The threads take a few lines at a time into their caches.
template <class Real>
class FftwCosine final : public LineTransform<Real> {
 public:
  FftwCosine(fftw_r2r_kind kind, int length, Lines lines) : length_(length), lines_(lines) {
    std::vector<Real> line(length);
    plan_ = Plan(checked(Fftw<Real>::plan_real(length, line.data(), line.data(), kind, fftw_effort | FFTW_UNALIGNED)));
  }

  void apply(const Real* in, Real* out) override {
    const Index pitch = length_ + together;  // keeps the lines out of each other's cache sets
#pragma omp parallel
    {
      std::vector<Real> block(together * pitch);
#pragma omp for schedule(static)
      for (Index first = 0; first < lines_.count; first += together) {
        const auto count = static_cast<int>(std::min<Index>(together, lines_.count - first));
        const auto for_each_point = [&](int stride, auto visit) {
          std::array<Index, together> starts{};
          for (int line = 0; line < count; ++line) starts[line] = line_start(first + line, stride, length_);
          for (Index n = 0; n < length_; ++n) {
            for (int line = 0; line < count; ++line) visit(block[line * pitch + n], starts[line] + n * stride);
          }
        };
        for_each_point(lines_.in_stride, [&](Real& point, Index place) { point = in[place]; });
        for (int line = 0; line < count; ++line) {
          Fftw<Real>::real(plan_.get(), &block[line * pitch], &block[line * pitch]);
        }
        for_each_point(lines_.out_stride, [&](Real point, Index place) { out[place] = point; });
      }
    }
  }

 private:
  using Plan = typename Fftw<Real>::Plan;
  static constexpr int together = 8;

  int length_;
  Lines lines_;
  Plan plan_;
};

}  // namespace

template <class Real>
std::unique_ptr<LineTransform<Real>> plan_cosine(Cpu& /*cpu*/, Basis basis, Direction direction, int length,
                                                 Lines lines) {
  const auto [forward, inverse] =
      basis == Basis::sine ? std::pair{FFTW_RODFT10, FFTW_RODFT01} : std::pair{FFTW_REDFT10, FFTW_REDFT01};
  return std::make_unique<FftwCosine<Real>>(direction == Direction::forward ? forward : inverse, length, lines);
}

template std::unique_ptr<LineTransform<float>> plan_cosine(Cpu&, Basis, Direction, int, Lines);
template std::unique_ptr<LineTransform<double>> plan_cosine(Cpu&, Basis, Direction, int, Lines);

}  // namespace halocline
