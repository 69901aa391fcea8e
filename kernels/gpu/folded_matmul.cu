// Prepares the matrix for the folded kernel, and says where that kernel serves.
#include "kernels/buffer.hpp"
#include "kernels/gpu/folded_kernel.cuh"
#include "kernels/gpu/launch.cuh"
#include "kernels/gpu/matmul.hpp"

namespace halocline {

using namespace folded;

namespace {

constexpr int narrow = 64;
constexpr int wide = 128;

int points_of_tile(const LineMatrix& matrix) {
  return round_up(matrix.half(), wide) == round_up(matrix.half(), narrow) ? wide : narrow;
}

int tiles_of(const LineMatrix& matrix, Lines lines) {
  const int points = points_of_tile(matrix);
  return static_cast<int>(ceil_div(lines.count, lines_of_tile(points)) * ceil_div(matrix.half(), points));
}

bool fills_a_tile(const LineMatrix& matrix, Lines lines) {
  return matrix.fold != Fold::none && matrix.used >= depth && lines.count >= lines_of_tile(narrow);
}

template <class Real, int Points>
constexpr std::size_t shared_bytes = stages * sizeof(Stage<Real, Points, false>);

template <int Points>
std::vector<MatrixSlice<Points>> slices_of(const LineMatrix& matrix, bool rows) {
  std::vector<MatrixSlice<Points>> slices;
  for (int first_point = 0; first_point < matrix.half(); first_point += Points) {
    for (int first_term = 0; first_term < matrix.half(); first_term += depth) {
      MatrixSlice<Points>& slice = slices.emplace_back();
      for (int item = 0; item < depth * Points; ++item) {
        const int t = item % 4;
        const int g = item / 4 % 8;
        const int n = item / 32 % 4;  // counts the twos in which a lane takes its values
        const int column = item / 128 % (Points / square);
        const int which = item / (4 * Points) % 2;
        const int octet = item / (8 * Points);
        const Square its = square_of(matrix.fold, column, which);
        const bool backwards = matrix.fold == Fold::output && its.parity == 1;
        const auto entry = [&](int e) {
          const int point = its.first_point + (rows ? n / 2 * 16 + 2 * g + e : 8 * n + g);
          const int k = 8 * octet + (rows ? 2 * t + n % 2 : t + 4 * e);
          return matrix.half_entry(its.parity, first_point + point, first_term + (backwards ? depth - 1 - k : k));
        };
        slice.fragment[octet][which][column][n][4 * g + t] = {entry(0), entry(1)};
      }
    }
  }
  return slices;
}

template <class Real, int Points>
class FoldedMatmul final : public LineTransform<Real> {
 public:
  FoldedMatmul(Gpu& gpu, const LineMatrix& matrix, Lines lines)
      : gpu_(gpu),
        matrix_(gpu, slices_of<Points>(matrix, lines.in_stride == 1)),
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
                ceil_div(matrix.half(), Points),
                tiles_of(matrix, lines)};
  }

  void apply(const Real* in, Real* out) override {
    product_.in = in;
    product_.out = out;
    const int blocks = std::min(product_.tiles, gpu_.info().multiprocessors);
    launch(gpu_, kernel_, {blocks, threads, shared_bytes<Real, Points>}, product_);
  }

 private:
  using Kernel = void (*)(Product<Real, Points>);

  template <Fold Kind>
  static Kernel choose(const LineMatrix& matrix, Lines lines) {
    // Values move in twos where every row in memory has an even length.
    const int row = std::max(lines.in_stride, lines.out_stride);
    const bool in_twos = matrix.used == matrix.size && matrix.size % 2 == 0 && (row == 1 || row % 2 == 0);
    if (lines.in_stride == 1) {
      return in_twos ? multiply_folded<Real, Points, Kind, true, 2> : multiply_folded<Real, Points, Kind, true, 1>;
    }
    return in_twos ? multiply_folded<Real, Points, Kind, false, 2> : multiply_folded<Real, Points, Kind, false, 1>;
  }

  Gpu& gpu_;
  Buffer<Gpu, MatrixSlice<Points>> matrix_;
  Kernel kernel_;
  Product<Real, Points> product_;
};

}  // namespace

bool can_fold(const Gpu& gpu, const LineMatrix& matrix, Lines lines) {
  if (!fills_a_tile(matrix, lines)) return false;
  cudaFuncAttributes kernel{};
  check(cudaFuncGetAttributes(&kernel, multiply_folded<double, narrow, Fold::input, true, 2>), "inspect a kernel");
  return kernel.ptxVersion >= 90 && gpu.info().shared_bytes >= kernel.sharedSizeBytes + shared_bytes<double, narrow>;
}

// As matmul_bench measures it on an H100.
bool folding_pays(int multiprocessors, const LineMatrix& matrix, Lines lines) {
  // Short lines fill half a tile at most, and win only while the field stays in the cache.
  if (matrix.half() <= narrow / 2) return lines.count * matrix.size <= 1 << 21;
  return tiles_of(matrix, lines) > multiprocessors / 2;
}

Index matmul_bytes(const GpuInfo& gpu, const LineMatrix& matrix, Lines lines, int value_bytes) {
  if (gpu.major < 9 || !fills_a_tile(matrix, lines) || !folding_pays(gpu.multiprocessors, matrix, lines)) {
    return Index{matrix.size} * matrix.size * value_bytes;
  }
  return Index{2 * sizeof(double)} * round_up(matrix.half(), points_of_tile(matrix)) * round_up(matrix.half(), depth);
}

template <class Real>
std::unique_ptr<LineTransform<Real>> plan_folded_matmul(Gpu& gpu, const LineMatrix& matrix, Lines lines) {
  if (points_of_tile(matrix) == wide) return std::make_unique<FoldedMatmul<Real, wide>>(gpu, matrix, lines);
  return std::make_unique<FoldedMatmul<Real, narrow>>(gpu, matrix, lines);
}

template std::unique_ptr<LineTransform<float>> plan_folded_matmul(Gpu&, const LineMatrix&, Lines);
template std::unique_ptr<LineTransform<double>> plan_folded_matmul(Gpu&, const LineMatrix&, Lines);

}  // namespace halocline
