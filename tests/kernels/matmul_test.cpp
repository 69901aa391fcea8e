#include "kernels/matmul.hpp"

#include "kernels/buffer.hpp"
#include "kernels/gpu/matmul.hpp"
#include "tests/support/device_test.hpp"

namespace halocline {
namespace {

class MatmulTest : public DeviceTest {};
ON_EACH_DEVICE(MatmulTest);

/// Folds wherever that is possible, even where it would not pay.
template <class Real, class Backend>
std::unique_ptr<LineTransform<Real>> plan(Backend& backend, const LineMatrix& matrix, Lines lines) {
  if constexpr (std::is_same_v<Backend, Gpu>) {
    if (can_fold(backend, matrix, lines)) return plan_folded_matmul<Real>(backend, matrix, lines);
  }
  return plan_matmul<Real>(backend, matrix, lines);
}

template <class Real, class Backend>
std::vector<double> multiply_on(Backend& backend, const LineMatrix& matrix, Lines lines,
                                const std::vector<double>& values) {
  const Buffer<Backend, Real> in(backend, {values.begin(), values.end()});
  const Buffer<Backend, Real> out(backend, std::vector<Real>(values.size(), NAN));
  plan<Real>(backend, matrix, lines)->apply(in.data(), out.data());
  const std::vector<Real> result = download(backend, out.data(), out.size());
  return {result.begin(), result.end()};
}

std::vector<double> multiply_by_definition(const LineMatrix& matrix, Lines lines, const std::vector<double>& in) {
  const auto place = [&](Index line, Index k, int stride) {
    return (line / stride * matrix.size + k) * stride + line % stride;
  };
  std::vector<double> out(in.size());
  for (Index line = 0; line < lines.count; ++line) {
    for (Index j = 0; j < matrix.size; ++j) {
      double& sum = out[place(line, j, lines.out_stride)];
      for (Index k = 0; k < matrix.size; ++k) {
        sum += matrix.entries[j * matrix.size + k] * in[place(line, k, lines.in_stride)];
      }
    }
  }
  return out;
}

/// Random, but for the symmetry that the fold asks for.
LineMatrix random_matrix(int size, int used, Fold fold) {
  LineMatrix matrix{size, used, fold, std::vector<double>(Index{size} * size)};
  const std::vector<double> values = random_values(Index{size} * size, 1);
  for (Index mode = 0; mode < used; ++mode) {
    for (Index point = 0; point < used; ++point) {
      const Index image = used - 1 - point;
      const double sign = mode < matrix.half() ? 1 : -1;
      const double mirrored = fold == Fold::none ? 0 : sign * values[mode * size + image];
      matrix.entries[fold == Fold::output ? point * size + mode : mode * size + point] =
          values[mode * size + point] + mirrored;
    }
  }
  return matrix;
}

TEST_P(MatmulTest, SmallProductByHand) {
  const LineMatrix matrix{2, 2, Fold::none, {1, 2, 3, 4}};
  on_device([&](auto& link) {
    EXPECT_EQ(multiply_on<double>(link.backend(), matrix, {2, 1, 1}, {5, 6, 7, 8}),
              (std::vector<double>{17, 39, 23, 53}));
    EXPECT_EQ(multiply_on<double>(link.backend(), matrix, {2, 2, 2}, {5, 6, 7, 8}),
              (std::vector<double>{19, 22, 43, 50}));
  });
}

TEST_P(MatmulTest, AnySizeInEveryLayout) {
  on_device([&](auto& link) {
    // The last has more tiles than a GPU has multiprocessors.
    const std::vector<std::array<int, 3>> shapes{{2, 3, 1},    {17, 43, 3},  {65, 44, 3},  {128, 64, 2},  {131, 67, 3},
                                                 {134, 50, 5}, {250, 66, 2}, {260, 66, 3}, {18, 130, 301}};
    for (const auto [size, row, planes] : shapes) {
      const auto in = random_values(Index{size} * row * planes, 2);
      for (int n = 0; n < 24; ++n) {
        const LineMatrix matrix = random_matrix(size, size - n / 4 % 2, static_cast<Fold>(n / 8));
        const Lines lines{Index{row} * planes, n % 2 == 0 ? 1 : row, n % 4 < 2 ? 1 : row};
        const std::vector<double> expected = multiply_by_definition(matrix, lines, in);
        EXPECT_LT(max_difference(multiply_on<double>(link.backend(), matrix, lines, in), expected), 2e-13)
            << size << ", case " << n;
        // TF32 would miss by 1e-2.
        EXPECT_LT(max_difference(multiply_on<float>(link.backend(), matrix, lines, in), expected), 1e-4)
            << size << ", case " << n;
      }
    }
  });
}

}  // namespace
}  // namespace halocline
