#pragma once

#include <variant>

#include "kernels/backend.hpp"
#include "solver/elliptic/partitioned_tridiagonal.hpp"
#include "solver/elliptic/plane_transform.hpp"

namespace halocline {

/// The direct solver of laplace(phi) = source, with no flux through walls: diagonalise x and y, then solve along z.
/// The source has a volume mean of zero, as a divergence does. The level of phi is arbitrary.
template <class Backend>
class PoissonSolver {
 public:
  /// `scratch_size` is what `solve` will be lent, in doubles: at least the SpectralLayout's minimum.
  PoissonSolver(Link<Backend>& link, const Grid& grid, const Slab& slab, Index scratch_size)
      : backend_(link.backend()),
        layout_(grid, slab.planes.size()),
        transform_(backend_, link.world(), grid, layout_, scratch_size),
        columns_(layout_.is_complex() ? make_columns<Pair>(link, grid, slab) : make_columns<double>(link, grid, slab)) {
  }

  /// Turns the source in `field` into phi.
  void solve(double* field, double* scratch) {
    in_phase(backend_, "forward transform", [&] { transform_.forward(field, scratch); });
    in_phase(backend_, "tridiagonal", [&] { std::visit([&](auto& columns) { columns.solve(scratch); }, columns_); });
    in_phase(backend_, "inverse transform", [&] { transform_.inverse(scratch, field); });
  }

 private:
  using Columns = std::variant<PartitionedTridiagonal<Backend, double>, PartitionedTridiagonal<Backend, Pair>>;

  /// Scaling the matrices by the transform's gain normalises the FFTs at no cost.
  template <class Value>
  Columns make_columns(Link<Backend>& link, const Grid& grid, const Slab& slab) const {
    const double gain = transform_.gain();
    std::vector<TridiagonalRow> rows = laplacian_rows(grid.axes[Z]);
    for (TridiagonalRow& row : rows) row = {gain * row.lower, gain * row.diagonal, gain * row.upper, gain * row.pin};
    std::vector<double> eigenvalues = transform_.eigenvalues();
    for (double& eigenvalue : eigenvalues) eigenvalue *= gain;
    return PartitionedTridiagonal<Backend, Value>(link, slab, rows, eigenvalues);
  }

  Backend& backend_;
  SpectralLayout layout_;
  PlaneTransform<Backend> transform_;
  Columns columns_;
};

/// What a PoissonSolver allocates on a rank, apart from the scratch space.
inline Index poisson_bytes(const Grid& grid, const SpectralLayout& layout, int ranks) {
  const Partition partition(grid.axes[Z].cells(), layout.columns(), grid.axes[Z].periodic, ranks);
  const auto matrices = [](AxisMethod method, Index cells) {
    return method == AxisMethod::matmul ? 2 * cells * cells : 0;
  };
  const Index doubles =
      layout.columns() + matrices(layout.x, grid.axes[X].cells()) + matrices(layout.y, grid.axes[Y].cells());
  return doubles * Index{sizeof(double)} + (layout.is_complex() ? partition.bytes<Pair>() : partition.bytes<double>());
}

}  // namespace halocline
