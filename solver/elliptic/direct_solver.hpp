#pragma once

#include <optional>

#include "kernels/backend.hpp"
#include "solver/elliptic/partitioned_tridiagonal.hpp"
#include "solver/elliptic/plane_transform.hpp"

namespace halocline {

/// The operator that a DirectSolver inverts.
struct Elliptic {
  enum Kind {
    poisson,         // laplace(q). With no flux through any wall, the source must have a mean of zero
    helmholtz,       // q - c laplace(q)
    helmholtz_in_z,  // the same with the Laplacian's part along z alone, which needs no transform
  };
  Kind kind = poisson;
  BoxConditions conditions;
};

/// The tridiagonal systems of a plane. Two that have the same matrix are solved as one.
struct Columns {
  int count;
  bool in_twos;

  Columns(const Grid& grid, Elliptic::Kind kind) {
    const SpectralLayout layout(grid, 1);
    const bool is_transformed = kind != Elliptic::helmholtz_in_z;
    in_twos = is_transformed ? layout.is_complex() : grid.plane_size() % 2 == 0;
    count = is_transformed ? layout.columns() : grid.plane_size() / (in_twos ? 2 : 1);
  }
};

/// Where a solve ends: in the field, or one transform sooner, with its normalised modes at the start of the scratch.
enum class Solution { field, modes };

/// Diagonalises x and y, then solves along z.
template <class Backend, class Real>
class DirectSolver {
 public:
  /// `scratch_size` is the number of values that `solve` will be lent: at least the SpectralLayout's minimum.
  DirectSolver(Link<Backend>& link, const Grid& grid, const Slab& slab, const Elliptic& problem, Index scratch_size)
      : backend_(link.backend()) {
    const Columns columns(grid, problem.kind);
    std::vector<double> eigenvalues(columns.count);
    if (problem.kind != Elliptic::helmholtz_in_z) {
      const SpectralLayout layout(grid, slab.planes.size());
      eigenvalues =
          transform_.emplace(backend_, link.world(), grid, problem.conditions, layout, scratch_size).eigenvalues();
    }
    std::vector<TridiagonalRow> rows = laplacian_rows(grid.axes[Z], problem.conditions[Z]);
    if (problem.kind == Elliptic::poisson && problem.conditions[Z].is_singular()) pin(rows, grid.axes[Z]);
    if (columns.in_twos) {
      twos_.emplace(link, slab, rows, eigenvalues);
    } else {
      singles_.emplace(link, slab, rows, eigenvalues);
    }
  }

  /// Turns the source of a Poisson problem into its solution. Where no wall fixes the level, it is arbitrary.
  void solve(Real* field, Real* scratch, Solution solution = Solution::field) {
    take_source(field, scratch);
    finish(field, scratch, solution);
  }

  /// The same for a Helmholtz problem whose c is coefficient * dt. `dt` is in the back end's memory.
  void solve(Real* field, Real* scratch, double coefficient, const double* dt) {
    const Blend blend{1, -coefficient, dt};
    if (!transform_) return in_phase(backend_, "diffusion in z", [&] { solve_columns(field, blend); });
    take_source(field, scratch);
    finish(field, scratch, Solution::field, blend);
  }

  bool can_compute_source() const { return transform_->fusable() != nullptr; }

  /// Where `can_compute_source`, begins a solve with a source that `op` computes as it is transformed. That saves
  /// storing and reading it.
  template <class Op>
  void compute_source(const GridView<Real>& slab, const Op& op, typename Op::Totals* totals, Real* scratch) {
    if constexpr (std::is_same_v<Backend, Gpu>) {
      transform_cells(*transform_->fusable(), slab, op, transform_->after_x(scratch), totals);
    }
  }

  /// The rest of a solve that has its source.
  void finish(Real* field, Real* scratch, Solution solution, Blend blend = {}) {
    // Scaling the matrices by the transform's gain normalises the FFTs at no cost.
    blend.identity *= transform_->gain();
    blend.factor *= transform_->gain();
    in_phase(backend_, "forward transform", [&] { transform_->end_forward(scratch); });
    in_phase(backend_, "tridiagonal", [&] { solve_columns(scratch, blend); });
    if (solution == Solution::modes) return;
    in_phase(backend_, "inverse transform", [&] { transform_->inverse(scratch, field); });
  }

 private:
  void take_source(Real* field, Real* scratch) {
    in_phase(backend_, "forward transform", [&] { transform_->begin_forward(field, scratch); });
  }

  void solve_columns(Real* values, Blend blend) {
    twos_ ? twos_->solve(values, blend) : singles_->solve(values, blend);
  }

  Backend& backend_;
  std::optional<PlaneTransform<Backend, Real>> transform_;
  // One or the other.
  std::optional<PartitionedTridiagonal<Backend, Real>> singles_;
  std::optional<PartitionedTridiagonal<Backend, Two<Real>>> twos_;
};

/// What a DirectSolver allocates on a rank, apart from the scratch space.
inline Index direct_solver_bytes(const Grid& grid, const Elliptic& problem, int ranks,
                                 const std::optional<GpuInfo>& gpu, int value_bytes) {
  const Columns columns(grid, problem.kind);
  Index bytes = columns.count * Index{sizeof(double)};
  for (const int d : {X, Y}) {
    const Axis& axis = grid.axes[d];
    if (axis.is_flat() || problem.kind == Elliptic::helmholtz_in_z) continue;
    if (transform_of(axis, problem.conditions[d], gpu, value_bytes) != AxisTransform::matmul) continue;
    const LineMatrix matrix{
        axis.cells(), axis.cells(), problem.conditions[d].is_symmetric(axis) ? Fold::input : Fold::none, {}};
    const Index lines = Index{ceil_div(grid.axes[Z].cells(), ranks)} * (grid.plane_size() / axis.cells());
    bytes += 2 * matmul_bytes(gpu, matrix, {lines, 1, 1}, value_bytes);
  }
  const Partition partition(grid.axes[Z].cells(), columns.count, grid.axes[Z].periodic, ranks);
  return bytes + (columns.in_twos ? partition.bytes<Pair>() : partition.bytes<double>());
}

}  // namespace halocline
