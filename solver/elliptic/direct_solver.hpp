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

  /// Whether `take_source` may be called.
  bool can_take_source() const { return transform_ && transform_->fusable() != nullptr; }

  /// Begins a solve with a source that `op` computes as it is transformed, which saves storing and reading it.
  template <class Op>
  void take_source(const GridView<Real>& slab, const Op& op, typename Op::Totals* totals, Real* scratch) {
    if constexpr (std::is_same_v<Backend, Gpu>) {
      transform_cells(backend_, *transform_->fusable(), slab, op, transform_->after_x(scratch), totals);
      has_source_ = true;
    }
  }

  /// Turns the source of a Poisson problem into its solution, or else goes on from `take_source`. Where no wall fixes
  /// the level, it is arbitrary.
  void solve(Real* field, Real* scratch, Solution solution = Solution::field) {
    solve_for({}, field, scratch, solution);
  }

  /// The same for a Helmholtz problem whose c is coefficient * dt. `dt` is in the back end's memory.
  void solve(Real* field, Real* scratch, double coefficient, const double* dt) {
    solve_for({1, -coefficient, dt}, field, scratch, Solution::field);
  }

 private:
  void solve_for(Blend blend, Real* field, Real* scratch, Solution solution) {
    if (!transform_) return in_phase(backend_, "diffusion in z", [&] { solve_columns(field, blend); });
    // Scaling the matrices by the transform's gain normalises the FFTs at no cost.
    blend.identity *= transform_->gain();
    blend.factor *= transform_->gain();
    in_phase(backend_, "forward transform",
             [&] { transform_->forward(std::exchange(has_source_, false) ? nullptr : field, scratch); });
    in_phase(backend_, "tridiagonal", [&] { solve_columns(scratch, blend); });
    if (solution == Solution::modes) return;
    in_phase(backend_, "inverse transform", [&] { transform_->inverse(scratch, field); });
  }

  void solve_columns(Real* values, Blend blend) {
    twos_ ? twos_->solve(values, blend) : singles_->solve(values, blend);
  }

  Backend& backend_;
  std::optional<PlaneTransform<Backend, Real>> transform_;
  bool has_source_ = false;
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
    if (axis.periodic || problem.kind == Elliptic::helmholtz_in_z) continue;
    if (problem.conditions[d].fast_basis(axis) && cosine_pays(gpu, axis.cells(), value_bytes)) continue;
    const LineMatrix matrix{
        axis.cells(), axis.cells(), problem.conditions[d].is_symmetric(axis) ? Fold::input : Fold::none, {}};
    const Index lines = Index{ceil_div(grid.axes[Z].cells(), ranks)} * (grid.plane_size() / axis.cells());
    bytes += 2 * matmul_bytes(gpu, matrix, {lines, 1, 1}, value_bytes);
  }
  const Partition partition(grid.axes[Z].cells(), columns.count, grid.axes[Z].periodic, ranks);
  return bytes + (columns.in_twos ? partition.bytes<Pair>() : partition.bytes<double>());
}

}  // namespace halocline
