#include "kernels/matmul.hpp"

#include "kernels/buffer.hpp"
#include "tests/support/device_test.hpp"

namespace halocline {
namespace {

class MatmulTest : public DeviceTest {};
ON_EACH_DEVICE(MatmulTest);

/// `product` points to host memory.
template <class Backend>
std::vector<double> multiply_on(Backend& backend, Matmul product) {
  const auto upload = [&](Operand& operand, Index size) {
    Buffer<Backend, double> copy(backend, {operand.data, operand.data + size * (operand.shared ? 1 : product.batch)});
    operand.data = copy.data();
    return copy;
  };
  const auto left = upload(product.left, product.rows * product.depth);
  const auto right = upload(product.right, Index{product.depth} * product.columns);
  const Buffer<Backend, double> out(backend, std::vector<double>(product.rows * product.columns * product.batch, NAN));
  product.out = out.data();
  multiply(backend, product);
  return download(backend, out.data(), out.size());
}

std::vector<double> multiply_by_definition(const Matmul& p) {
  std::vector<double> out;
  for (int b = 0; b < p.batch; ++b) {
    for (Index i = 0; i < p.rows; ++i) {
      for (Index j = 0; j < p.columns; ++j) {
        double sum = 0;
        for (Index k = 0; k < p.depth; ++k) {
          sum += p.left_of(b)[p.left.transposed ? k * p.rows + i : i * p.depth + k] *
                 p.right_of(b)[p.right.transposed ? j * p.depth + k : k * p.columns + j];
        }
        out.push_back(sum);
      }
    }
  }
  return out;
}

TEST_P(MatmulTest, SmallProductByHand) {
  const std::vector<double> left{1, 2, 3, 4, 5, 6};
  const std::vector<double> right{7, 8, 9, 10, 11, 12};
  on_device([&](auto& link) {
    EXPECT_EQ(multiply_on(link.backend(), {2, 2, 3, 1, {left.data()}, {right.data()}, nullptr}),
              (std::vector<double>{58, 64, 139, 154}));
  });
}

TEST_P(MatmulTest, AnySizeInEveryLayout) {
  on_device([&](auto& link) {
    for (const auto [rows, columns, depth] :
         {std::array{1, 1, 1}, {128, 64, 16}, {37, 41, 43}, {263, 131, 67}, {130, 70, 38}}) {
      for (int layout = 0; layout < 4; ++layout) {
        constexpr int batch = 3;
        const auto left = random_values(Index{batch} * rows * depth, 1);
        const auto right = random_values(Index{batch} * depth * columns, 2);
        const Matmul product{rows,
                             columns,
                             depth,
                             batch,
                             {left.data(), layout / 2 == 1, layout == 0},
                             {right.data(), layout % 2 == 1, layout == 3},
                             nullptr};
        EXPECT_LT(max_difference(multiply_on(link.backend(), product), multiply_by_definition(product)), 1e-13)
            << rows << " x " << columns << " x " << depth << ", layout " << layout;
      }
    }
  });
}

}  // namespace
}  // namespace halocline
