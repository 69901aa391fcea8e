#include "solver/elliptic/laplacian.hpp"

#include <fmt/format.h>
#include <lapacke.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <span>
#include <stdexcept>

namespace halocline {

std::vector<TridiagonalRow> laplacian_rows(const Axis& axis) {
  const int n = axis.cells();
  const bool is_ring = axis.periodic && !axis.is_flat();
  std::vector<TridiagonalRow> rows(n);
  int widest = 0;
  for (int i = 0; i < n; ++i) {
    const double lower = i > 0 || is_ring ? 1 / (axis.width(i) * axis.gap(i - 1)) : 0;
    const double upper = i < n - 1 || is_ring ? 1 / (axis.width(i) * axis.gap(i)) : 0;
    rows[i] = {lower, -(lower + upper), upper, 0};
    if (axis.width(i) > axis.width(widest)) widest = i;
  }
  // A stronger diagonal in one row makes the matrix regular. For a source of mean zero, the solution then vanishes in
  // that row, and so solves the true system too. The source's round-off ends up there, and is least in the widest cell.
  rows[widest].pin = rows[widest].diagonal;
  return rows;
}

std::vector<double> fourier_eigenvalues(const Axis& axis, int count) {
  std::vector<double> eigenvalues(count);
  for (int mode = 0; mode < count; ++mode) {
    const int wavenumber = std::min(mode, axis.cells() - mode);
    const double root = 2 * std::sin(std::numbers::pi * wavenumber / axis.cells()) / axis.width(0);
    eigenvalues[mode] = -root * root;
  }
  return eigenvalues;
}

Eigenmodes eigenmodes(const Axis& axis) {
  const int n = axis.cells();
  const std::vector<TridiagonalRow> rows = laplacian_rows(axis);
  // Scaled by the roots of the widths, the matrix is symmetric and its eigenvectors are orthonormal.
  std::vector<double> roots(n);
  std::vector<double> eigenvalues(n);
  std::vector<double> off_diagonal(n);
  for (int i = 0; i < n; ++i) {
    roots[i] = std::sqrt(axis.width(i));
    eigenvalues[i] = rows[i].diagonal;
    off_diagonal[i] = rows[i].upper * std::sqrt(axis.width(i) / axis.width(i + 1));
  }
  std::vector<double> vectors(Index{n} * n);
  const int status =
      LAPACKE_dstevd(LAPACK_COL_MAJOR, 'V', n, eigenvalues.data(), off_diagonal.data(), vectors.data(), n);
  if (status != 0) throw std::runtime_error(fmt::format("LAPACK found no eigenmodes: dstevd returned {}", status));
  const auto vector = [&](int mode) { return std::span(vectors).subspan(Index{mode} * n, n); };

  // Eigenvalues ascend, so the constant is last. It is made exact, or other modes would leak into the singular column.
  const std::span constant = vector(n - 1);
  eigenvalues.back() = 0;
  for (int i = 0; i < n; ++i) constant[i] = roots[i] / std::sqrt(axis.length());
  for (int mode = 0; mode < n - 1; ++mode) {
    const double overlap = std::inner_product(constant.begin(), constant.end(), vector(mode).begin(), 0.0);
    for (int i = 0; i < n; ++i) vector(mode)[i] -= overlap * constant[i];
  }

  std::vector<double> inverse(vectors.size());
  for (int mode = 0; mode < n; ++mode) {
    for (int i = 0; i < n; ++i) {
      inverse[Index{i} * n + mode] = vector(mode)[i] / roots[i];
      vector(mode)[i] *= roots[i];
    }
  }
  return {std::move(eigenvalues), std::move(vectors), std::move(inverse)};
}

}  // namespace halocline
