#include "kernels/matmul.hpp"

#include <cblas.h>

#include <algorithm>

namespace halocline {

void multiply(Cpu& /*cpu*/, const Matmul& product) {
  // The blocks depend on the sizes alone, so any number of threads gives the same bits.
  const Index block_rows = std::clamp<Index>(product.rows * product.batch / 8, 32, 256);
  const Index blocks = ceil_div(product.rows, block_rows);
  const bool left_transposed = product.left.transposed;
  const bool right_transposed = product.right.transposed;
#pragma omp parallel for schedule(static) collapse(2)
  for (int b = 0; b < product.batch; ++b) {
    for (Index block = 0; block < blocks; ++block) {
      const Index row = block * block_rows;
      cblas_dgemm(CblasRowMajor, left_transposed ? CblasTrans : CblasNoTrans,
                  right_transposed ? CblasTrans : CblasNoTrans,
                  static_cast<int>(std::min(block_rows, product.rows - row)), product.columns, product.depth, 1.0,
                  product.left_of(b) + (left_transposed ? row : row * product.depth),
                  left_transposed ? static_cast<int>(product.rows) : product.depth, product.right_of(b),
                  right_transposed ? product.depth : product.columns, 0.0, product.out_of(b) + row * product.columns,
                  product.columns);
    }
  }
}

}  // namespace halocline
