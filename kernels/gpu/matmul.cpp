#include "kernels/gpu/matmul.hpp"

#include <cublas_v2.h>
#include <fmt/format.h>

#include <stdexcept>

#include "kernels/buffer.hpp"
#include "kernels/gpu/gpu.hpp"

namespace halocline {
namespace {

void check(cublasStatus_t status, const char* action) {
  if (status != CUBLAS_STATUS_SUCCESS) {
    throw std::runtime_error(fmt::format("cuBLAS could not {}: {}", action, cublasGetStatusString(status)));
  }
}

void destroy(void* handle) { cublasDestroy(static_cast<cublasHandle_t>(handle)); }

/// The GPU's one handle. Its default math mode never rounds single precision to TF32.
cublasHandle_t blas_of(Gpu& gpu) {
  if (!gpu.blas) {
    cublasHandle_t handle = nullptr;
    check(cublasCreate(&handle), "start");
    gpu.blas.reset(handle, destroy);
    check(cublasSetStream(handle, gpu.stream()), "set its stream");
    // With no work space it allocates nothing inside a graph, and never splits a sum.
    check(cublasSetWorkspace(handle, nullptr, 0), "do without work space");
  }
  return static_cast<cublasHandle_t>(gpu.blas.get());
}

template <class Real>
class DenseMatmul final : public LineTransform<Real> {
 public:
  DenseMatmul(Gpu& gpu, const LineMatrix& matrix, Lines lines)
      : blas_(blas_of(gpu)),
        size_(matrix.size),
        lines_(lines),
        matrix_(gpu, std::vector<Real>(matrix.entries.begin(), matrix.entries.end())) {}

  // cuBLAS is column-major, so it sees every array transposed.
  void apply(const Real* in, Real* out) override {
    const int interleaved = std::max(lines_.in_stride, lines_.out_stride);
    const Index group = interleaved == 1 ? lines_.count : interleaved;
    const bool gives_rows = lines_.out_stride == 1;
    const Factor field{in, lines_.in_stride == lines_.out_stride ? CUBLAS_OP_N : CUBLAS_OP_T,
                       lines_.in_stride == 1 ? size_ : group, group * size_};
    const Factor matrix{matrix_.data(), gives_rows ? CUBLAS_OP_T : CUBLAS_OP_N, size_, 0};
    const Factor& a = gives_rows ? matrix : field;
    const Factor& b = gives_rows ? field : matrix;
    const Index height = gives_rows ? size_ : group;
    const Index width = gives_rows ? group : size_;
    const Real one = 1;
    const Real zero = 0;
    check(gemm()(blas_, a.order, b.order, height, width, size_, &one, a.data, a.pitch, a.step, b.data, b.pitch, b.step,
                 &zero, out, height, group * size_, lines_.count / group),
          "multiply");
  }

 private:
  struct Factor {
    const Real* data;
    cublasOperation_t order;
    Index pitch;
    Index step;  // from one plane to the next
  };

  static auto gemm() {
    if constexpr (std::is_same_v<Real, float>) {
      return cublasSgemmStridedBatched_64;
    } else {
      return cublasDgemmStridedBatched_64;
    }
  }

  cublasHandle_t blas_;
  Index size_;
  Lines lines_;
  Buffer<Gpu, Real> matrix_;
};

}  // namespace

template <class Real>
std::unique_ptr<LineTransform<Real>> plan_dense_matmul(Gpu& gpu, const LineMatrix& matrix, Lines lines) {
  return std::make_unique<DenseMatmul<Real>>(gpu, matrix, lines);
}

template <class Real>
std::unique_ptr<LineTransform<Real>> plan_matmul(Gpu& gpu, const LineMatrix& matrix, Lines lines) {
  const bool folds = can_fold(gpu, matrix, lines) && folding_pays(gpu.info().multiprocessors, matrix, lines);
  return (folds ? plan_folded_matmul<Real> : plan_dense_matmul<Real>)(gpu, matrix, lines);
}

template std::unique_ptr<LineTransform<float>> plan_dense_matmul(Gpu&, const LineMatrix&, Lines);
template std::unique_ptr<LineTransform<double>> plan_dense_matmul(Gpu&, const LineMatrix&, Lines);
template std::unique_ptr<LineTransform<float>> plan_matmul(Gpu&, const LineMatrix&, Lines);
template std::unique_ptr<LineTransform<double>> plan_matmul(Gpu&, const LineMatrix&, Lines);

}  // namespace halocline
