#include "solver/elliptic/laplacian.hpp"

#include <fmt/format.h>
#include <lapacke.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <stdexcept>

namespace halocline {
namespace {

/// The length of value i's control volume.
double extent(const Axis& axis, bool on_faces, int i) { return on_faces ? axis.gap(i) : axis.width(i); }

/// A symmetric tridiagonal matrix. Entry i of `beside` joins rows i and i + 1, and the last joins the two ends of a
/// ring. Only its halves may be solved then.
struct Symmetric {
  std::vector<double> diagonal;
  std::vector<double> beside;

  /// Its action on even (1) or odd (-1) vectors, which their first halves stand for.
  Symmetric half(int sign) const {
    const std::size_t n = diagonal.size();
    Symmetric part = *this;
    part.diagonal.resize(sign > 0 ? (n + 1) / 2 : n / 2);
    part.diagonal.front() += sign * beside.back();
    if (n % 2 == 0) part.diagonal.back() += sign * beside[n / 2 - 1];
    // The middle point stands for itself alone.
    if (n % 2 == 1 && n > 1 && sign > 0) part.beside[n / 2 - 1] *= std::numbers::sqrt2;
    return part;
  }
};

struct Mode {
  double eigenvalue;
  std::vector<double> vector;
};

/// Orthonormal, in ascending order.
std::vector<Mode> modes_of(Symmetric matrix) {
  const auto n = static_cast<int>(matrix.diagonal.size());
  if (n == 0) return {};
  std::vector<double> vectors(Index{n} * n);
  const int status =
      LAPACKE_dstevd(LAPACK_COL_MAJOR, 'V', n, matrix.diagonal.data(), matrix.beside.data(), vectors.data(), n);
  if (status != 0) throw std::runtime_error(fmt::format("LAPACK found no eigenmodes: dstevd returned {}", status));
  std::vector<Mode> modes(n);
  for (Index m = 0; m < n; ++m) {
    modes[m] = {matrix.diagonal[m], {vectors.begin() + m * n, vectors.begin() + (m + 1) * n}};
  }
  return modes;
}

/// In the order of a Fold. The two halves are solved apart, because LAPACK would mix nearly equal pairs.
std::vector<Mode> even_and_odd_modes_of(const Symmetric& matrix) {
  const std::size_t n = matrix.diagonal.size();
  std::vector<Mode> modes(n);
  for (const int sign : {1, -1}) {
    for (std::size_t m = 0; Mode& mode : modes_of(matrix.half(sign))) {
      mode.vector.resize(n);
      for (std::size_t i = 0; i < n / 2; ++i) {
        mode.vector[i] /= std::numbers::sqrt2;
        mode.vector[n - 1 - i] = sign * mode.vector[i];
      }
      modes[sign > 0 ? m : n - 1 - m] = std::move(mode);
      ++m;
    }
  }
  return modes;
}

/// Else other modes would leak into the singular column. `unit` is the constant, scaled as the vectors are.
void make_constant_exact(std::vector<Mode>& modes, const std::vector<double>& unit) {
  for (Mode& mode : modes) {
    const double overlap = std::inner_product(unit.begin(), unit.end(), mode.vector.begin(), 0.0);
    if (std::abs(overlap) > 0.5) {
      mode = {0, unit};
    } else {
      for (std::size_t i = 0; i < unit.size(); ++i) mode.vector[i] -= overlap * unit[i];
    }
  }
}

}  // namespace

std::optional<Basis> LineConditions::fast_basis(const Axis& axis) const {
  if (axis.periodic || !axis.uniform || on_faces || mirror[0] != mirror[1] || std::abs(mirror[0]) != 1) return {};
  return mirror[0] == 1 ? Basis::cosine : Basis::sine;
}

double neighbour_weight(const Axis& axis, bool on_faces, int i, int side) {
  return 1 / (extent(axis, on_faces, i) * (on_faces ? axis.width(i + side) : axis.gap(i + side - 1)));
}

std::vector<TridiagonalRow> laplacian_rows(const Axis& axis, LineConditions conditions) {
  std::vector<TridiagonalRow> rows(axis.cells());
  if (axis.is_flat()) return rows;
  const int used = axis.cells() - (conditions.on_faces ? 1 : 0);
  for (int i = 0; i < used; ++i) {
    std::array<double, 2> weight{};
    for (const int side : {0, 1}) {
      weight[side] = neighbour_weight(axis, conditions.on_faces, i, side);
      const bool at_wall = !axis.periodic && i == side * (used - 1);
      rows[i].diagonal -= weight[side] * (at_wall && !conditions.on_faces ? 1 - conditions.mirror[side] : 1);
      if (at_wall) weight[side] = 0;
    }
    rows[i].lower = weight[0];
    rows[i].upper = weight[1];
  }
  return rows;
}

// A stronger diagonal in one row makes the matrix regular. For a source of mean zero, the solution then vanishes in
// that row, and so solves the true system too. The source's round-off ends up there, and is least in the widest cell.
void pin(std::vector<TridiagonalRow>& rows, const Axis& axis) {
  int widest = 0;
  for (int i = 0; i < axis.cells(); ++i) widest = axis.width(i) > axis.width(widest) ? i : widest;
  rows[widest].pin = rows[widest].diagonal;
}

std::vector<double> uniform_eigenvalues(const Axis& axis, Basis basis, int count) {
  std::vector<double> eigenvalues(count);
  for (int mode = 0; mode < count; ++mode) {
    const double waves =
        basis == Basis::fourier ? std::min(mode, axis.cells() - mode) : (basis == Basis::sine ? mode + 1 : mode) / 2.0;
    const double root = 2 * std::sin(std::numbers::pi * waves / axis.cells()) / axis.width(0);
    eigenvalues[mode] = -root * root;
  }
  return eigenvalues;
}

Eigenmodes eigenmodes(const Axis& axis, LineConditions conditions) {
  const int n = axis.cells();
  const int used = n - (conditions.on_faces ? 1 : 0);
  const std::vector<TridiagonalRow> rows = laplacian_rows(axis, conditions);
  // Scaled by the roots of the extents, the matrix is symmetric and its eigenvectors are orthonormal.
  const auto root = [&](int i) { return std::sqrt(extent(axis, conditions.on_faces, i) / axis.length()); };
  Symmetric matrix;
  std::vector<double> roots;
  for (int i = 0; i < used; ++i) {
    matrix.diagonal.push_back(rows[i].diagonal);
    matrix.beside.push_back(rows[i].upper * root(i) / root(i + 1));
    roots.push_back(root(i));
  }
  const bool folds = conditions.is_symmetric(axis) && used > 1;
  std::vector<Mode> modes = folds ? even_and_odd_modes_of(matrix) : modes_of(matrix);
  if (conditions.is_singular()) make_constant_exact(modes, roots);

  const auto zeros = [&](Fold fold) {
    return LineMatrix{n, used, folds ? fold : Fold::none, std::vector<double>(Index{n} * n)};
  };
  Eigenmodes result{std::vector<double>(n), zeros(Fold::input), zeros(Fold::output)};
  for (Index m = 0; m < used; ++m) {
    result.eigenvalues[m] = modes[m].eigenvalue;
    for (Index i = 0; i < used; ++i) {
      result.forward.entries[m * n + i] = modes[m].vector[i] * roots[i];
      result.inverse.entries[i * n + m] = modes[m].vector[i] / roots[i];
    }
  }
  return result;
}

}  // namespace halocline
