// The Laplacian of cell-centred values along one axis, with no flux through walls, and its eigenmodes.
#pragma once

#include <vector>

#include "kernels/elimination.hpp"
#include "solver/grid/grid.hpp"

namespace halocline {

/// On a periodic axis the first and last rows reach round to each other. One row is pinned.
std::vector<TridiagonalRow> laplacian_rows(const Axis& axis);

/// The eigenvalues of the first `count` Fourier modes of a periodic axis. That of the constant is exactly zero.
std::vector<double> fourier_eigenvalues(const Axis& axis, int count);

struct Eigenmodes {
  std::vector<double> eigenvalues;  // that of the constant is exactly zero
  std::vector<double> forward;      // [mode][cell]
  std::vector<double> inverse;      // [cell][mode]
};

/// For an axis between walls, stretched in any way, or a flat one.
Eigenmodes eigenmodes(const Axis& axis);

}  // namespace halocline
