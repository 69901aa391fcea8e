#pragma once

#include "kernels/portable.hpp"

namespace halocline {

/// Dense row-major matrices, one after the other, or one that every product of a batch shares.
struct Operand {
  const double* data;
  bool transposed = false;  // memory holds the transpose of the factor
  bool shared = false;
};

/// out[b] = left[b] * right[b], of sizes (rows x depth) * (depth x columns), for every b below `batch`.
struct Matmul {
  Index rows;
  int columns;
  int depth;
  int batch;
  Operand left;
  Operand right;
  double* out;

  HALOCLINE_HD const double* left_of(Index b) const { return left.data + (left.shared ? 0 : b * rows * depth); }
  HALOCLINE_HD const double* right_of(Index b) const { return right.data + (right.shared ? 0 : b * depth * columns); }
  HALOCLINE_HD double* out_of(Index b) const { return out + b * rows * columns; }
};

void multiply(Cpu& cpu, const Matmul& product);
void multiply(Gpu& gpu, const Matmul& product);

}  // namespace halocline
