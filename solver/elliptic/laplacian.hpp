// The Laplacian along one axis, and its eigenmodes.
#pragma once

#include <vector>

#include "kernels/elimination.hpp"
#include "kernels/matmul.hpp"
#include "solver/grid/grid.hpp"

namespace halocline {

/// Where the values of an axis between walls lie, and how they end. By default, at the centres with no flux.
struct LineConditions {
  /// On the inner faces, with zero on the walls. The last value of a line, which is on a wall, takes no part.
  bool on_faces = false;
  /// Else, the cell behind each wall holds this times the one before it.
  std::array<double, 2> mirror{1, 1};

  /// Whether a constant has no Laplacian.
  bool is_singular() const { return !on_faces && mirror[0] == 1 && mirror[1] == 1; }
  bool is_symmetric(const Axis& axis) const { return axis.symmetric && (on_faces || mirror[0] == mirror[1]); }
  /// Where the eigenvectors are those of a fast transform.
  std::optional<Basis> fast_basis(const Axis& axis) const;
};

using BoxConditions = std::array<LineConditions, 3>;

/// The weight of value i's lower (0) or upper (1) neighbour in its Laplacian.
double neighbour_weight(const Axis& axis, bool on_faces, int i, int side);

/// On a periodic axis the first and last rows reach round to each other.
std::vector<TridiagonalRow> laplacian_rows(const Axis& axis, LineConditions conditions);

/// Makes the rows of a singular Laplacian solvable for a source of mean zero.
void pin(std::vector<TridiagonalRow>& rows, const Axis& axis);

/// The eigenvalues of the first `count` modes of a uniform axis. That of a constant is exactly zero.
std::vector<double> uniform_eigenvalues(const Axis& axis, Basis basis, int count);

struct Eigenmodes {
  std::vector<double> eigenvalues;  // that of a constant is exactly zero
  LineMatrix forward;
  LineMatrix inverse;
};

/// For any axis: between walls, stretched in any way, or periodic.
Eigenmodes eigenmodes(const Axis& axis, LineConditions conditions);

}  // namespace halocline
