// Prepares the matrix for the folded kernel, and says where that kernel serves.
#include "kernels/buffer.hpp"
#include "kernels/gpu/folded_kernel.cuh"
#include "kernels/gpu/launch.cuh"
#include "kernels/gpu/matmul.hpp"

namespace halocline {

using namespace folded;

namespace {

int tiles_of(const LineMatrix& matrix, Lines lines) {
  return static_cast<int>(ceil_div(lines.count, tile_lines) * ceil_div(matrix.half(), tile_points));
}

std::vector<MatrixSlice> slices_of(const LineMatrix& matrix, bool rows) {
  std::vector<MatrixSlice> slices;
  for (int first_point = 0; first_point < matrix.half(); first_point += tile_points) {
    for (int first_term = 0; first_term < matrix.half(); first_term += depth) {
      MatrixSlice& slice = slices.emplace_back();
      // n counts the twos in which a lane takes its values.
      for (int item = 0; item < depth / 8 * 2 * tile_points / 8 * 32; ++item) {
        const int t = item % 4;
        const int g = item / 4 % 8;
        const int n = item / 32 % (tile_points / 8);
        const int parity = item / (4 * tile_points) % 2;
        const int octet = item / (8 * tile_points);
        const auto entry = [&](int e) {
          return matrix.half_entry(parity, first_point + (rows ? n / 2 * 16 + 2 * g + e : 8 * n + g),
                                   first_term + 8 * octet + (rows ? 2 * t + n % 2 : t + 4 * e));
        };
        slice.fragment[octet][parity][n][4 * g + t] = {entry(0), entry(1)};
      }
    }
  }
  return slices;
}

template <class Real>
class FoldedMatmul final : public Matmul<Real> {
 public:
  FoldedMatmul(Gpu& gpu, const LineMatrix& matrix, Lines lines)
      : gpu_(gpu),
        matrix_(gpu, slices_of(matrix, lines.in_stride == 1)),
        kernel_(matrix.fold == Fold::input ? choose<Fold::input>(matrix, lines) : choose<Fold::output>(matrix, lines)) {
    product_ = {matrix_.data(),
                nullptr,
                nullptr,
                static_cast<int>(lines.count),
                lines.in_stride,
                lines.out_stride,
                matrix.size,
                matrix.used,
                ceil_div(matrix.half(), depth),
                ceil_div(matrix.half(), tile_points),
                tiles_of(matrix, lines)};
  }

  void apply(const Real* in, Real* out) override {
    product_.in = in;
    product_.out = out;
    const int blocks = std::min(product_.tiles, gpu_.multiprocessors());
    launch(gpu_, kernel_, {blocks, threads, stages * sizeof(Stage<Real, false>)}, product_);
  }

 private:
  using Kernel = void (*)(Product<Real>);

  template <Fold Kind>
  static Kernel choose(const LineMatrix& matrix, Lines lines) {
    // Values move in twos where every row in memory has an even length.
    const int row = std::max(lines.in_stride, lines.out_stride);
    const bool in_twos = matrix.used == matrix.size && matrix.size % 2 == 0 && (row == 1 || row % 2 == 0);
    if (lines.in_stride == 1) {
      return in_twos ? multiply_folded<Real, Kind, true, 2> : multiply_folded<Real, Kind, true, 1>;
    }
    return in_twos ? multiply_folded<Real, Kind, false, 2> : multiply_folded<Real, Kind, false, 1>;
  }

  Gpu& gpu_;
  Buffer<Gpu, MatrixSlice> matrix_;
  Kernel kernel_;
  Product<Real> product_;
};

}  // namespace

bool can_fold(const Gpu& gpu, const LineMatrix& matrix, Lines lines) {
  if (matrix.fold == Fold::none || matrix.used < depth || lines.count < tile_lines) return false;
  cudaFuncAttributes kernel{};
  check(cudaFuncGetAttributes(&kernel, multiply_folded<double, Fold::input, true, 2>), "inspect a kernel");
  return kernel.ptxVersion >= 90 &&
         gpu.max_shared_bytes() >= kernel.sharedSizeBytes + stages * sizeof(Stage<double, false>);
}

// As matmul_bench measures it on an H100.
bool folding_pays(const Gpu& gpu, const LineMatrix& matrix, Lines lines) {
  // Short lines fill half a tile at most, and win only while the field stays in the cache.
  if (matrix.half() <= tile_points / 2) return lines.count * matrix.size <= 1 << 21;
  return tiles_of(matrix, lines) > gpu.multiprocessors() / 2;
}

template <class Real>
std::unique_ptr<Matmul<Real>> plan_folded_matmul(Gpu& gpu, const LineMatrix& matrix, Lines lines) {
  return std::make_unique<FoldedMatmul<Real>>(gpu, matrix, lines);
}

template std::unique_ptr<Matmul<float>> plan_folded_matmul(Gpu&, const LineMatrix&, Lines);
template std::unique_ptr<Matmul<double>> plan_folded_matmul(Gpu&, const LineMatrix&, Lines);

}  // namespace halocline
