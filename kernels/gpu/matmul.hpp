// The two matmuls between which plan_matmul chooses.
#pragma once

#include "kernels/matmul.hpp"

namespace halocline {

/// By cuBLAS, with the whole matrix.
template <class Real>
std::unique_ptr<LineTransform<Real>> plan_dense_matmul(Gpu& gpu, const LineMatrix& matrix, Lines lines);

/// Whether the product is large enough for the folded kernel, and the card and the code built for it are new enough.
bool can_fold(const Gpu& gpu, const LineMatrix& matrix, Lines lines);
/// Whether it then beats cuBLAS.
bool folding_pays(int multiprocessors, const LineMatrix& matrix, Lines lines);

/// By our own kernel, which computes in double whatever Real is.
template <class Real>
std::unique_ptr<LineTransform<Real>> plan_folded_matmul(Gpu& gpu, const LineMatrix& matrix, Lines lines);

}  // namespace halocline
