#pragma once

#include "kernels/flow/cell_ops.hpp"
#include "solver/flow/boundary.hpp"

namespace halocline {

/// The implicit part of a stage, and the running pressure that it needs: were the predictor to leave the pressure out,
/// the projection would make the walls slip by O(dt).
template <class Backend, class Real>
class ImplicitDiffusion {
 public:
  ImplicitDiffusion(FlowSlab<Backend, Real>& flow, const Boundary<Backend, Real>& boundary)
      : flow_(flow), case_(flow.setup), boundary_(boundary) {
    for (const int c : case_.components()) {
      solvers_[c].emplace(flow.link, case_.grid, flow.slab, diffusion_problem(case_, c), flow.memory.scratch_size);
    }
  }

  /// Solves q - beta dt coefficient laplace(q) = (what `set` holds) for every component, and exchanges the halos.
  void solve(int stage, int set, int scratch_set) {
    const double* dt = &flow_.control.data()->clock.dt;
    for (const int c : case_.components()) {
      const double coefficient = weights_of(stage).beta * coefficient_of(case_, c);
      Real* field = flow_.sets[set][c];
      for (const Face face : case_.grid.faces()) {
        const Axis& axis = case_.grid.axes[face.axis];
        // The last velocity across an axis lies on the wall, so the one before it is the wall's neighbour.
        const bool on_faces = c == face.axis;
        const int depth = on_faces ? face.end : 0;
        if (!covers(case_.time.implicit, face.axis) || (on_faces && axis.cells() == 1)) continue;
        const double weight = neighbour_weight(axis, on_faces, face.end * (axis.cells() - 1) - depth, face.end);
        boundary_.add_values(set, face, c, coefficient * weight, dt, field, depth);
      }
      solvers_[c]->solve(field, flow_.sets[scratch_set].scratch().data(), coefficient, dt);
      flow_.halos.start({{field}});
    }
    flow_.link.finish();
  }

  /// After a stage's projection.
  void update_pressure(int stage) {
    flow_.halos.exchange(flow_.potential_halo());
    in_phase(flow_.backend, "pressure update", [&] {
      case_.time.implicit == Implicit::all ? update_pressure_from<X>(stage) : update_pressure_from<Z>(stage);
    });
  }

 private:
  template <int FirstAxis>
  void update_pressure_from(int stage) {
    const StageWeights weights = weights_of(stage);
    const UpdatePressure<Real, FirstAxis> update{
        flow_.potential[0], flow_.pressure[0], &flow_.control.data()->inv_duration[stage],
        static_cast<Real>(case_.fluid.viscosity * weights.beta / weights.span())};
    for_each_cell(flow_.backend, flow_.grid.view(), update, nullptr);
  }

  FlowSlab<Backend, Real>& flow_;
  const Case& case_;
  const Boundary<Backend, Real>& boundary_;
  std::array<std::optional<DirectSolver<Backend, Real>>, max_components> solvers_;
};

}  // namespace halocline
