#pragma once

#include "kernels/flow/control_ops.hpp"
#include "solver/flow/open_faces.hpp"

namespace halocline {

/// Finds the potential and the shifts that free a set of divergence. It leaves the set as it is: the velocity is always
/// `stored - grad(potential) + shift`, as kernels/flow/flow_view.hpp reads it.
template <class Backend, class Real>
class Projection {
 public:
  Projection(FlowSlab<Backend, Real>& flow, const Boundary<Backend, Real>& boundary,
             OpenFaces<Backend, Real>& open_faces)
      : flow_(flow), case_(flow.setup), boundary_(boundary), open_faces_(open_faces) {}

  /// Of the velocity. It works in the idle set.
  void project(int set, Purpose purpose) { project(set, 1 - set, purpose, flow_.potential[0], Solution::field); }

  void project(int set, int scratch_set, Purpose purpose, Real* potential, Solution solution) {
    const Divergence<Real> divergence{flow_.components(set), potential};
    MomentumTally* const momentum = holds_bulk_ ? momentum_.mine() : nullptr;
    Real* const scratch = flow_.sets[scratch_set].scratch().data();
    // Open faces add to a stored divergence, and modes must not overwrite what is being read.
    const bool is_stored = !poisson_.can_compute_source() || !open_faces_.are_none() || scratch_set == set;
    in_phase(flow_.backend, "divergence", [&] {
      if (is_stored) {
        for_each_cell(flow_.backend, flow_.grid.view(), divergence, momentum);
        open_faces_.add_outflow(set, purpose, potential);
      } else {
        poisson_.compute_source(flow_.grid.view(), divergence, momentum, scratch);
      }
      boundary_.exchange(set);
    });
    if (holds_bulk_) momentum_.start();
    is_stored ? poisson_.solve(potential, scratch, solution) : poisson_.finish(potential, scratch, solution);
    if (holds_bulk_) hold_bulk_velocity(purpose);
  }

 private:
  void hold_bulk_velocity(Purpose purpose) {
    HoldBulkVelocity hold{flow_.control.data(), momentum_.finish(), {}, {}, case_.grid.volume(), purpose};
    for (const int c : {X, Y, Z}) {
      hold.is_held[c] = case_.fluid.bulk_velocity[c].has_value();
      hold.target[c] = case_.fluid.bulk_velocity[c].value_or(0);
    }
    for_each(flow_.backend, 1, hold);
  }

  FlowSlab<Backend, Real>& flow_;
  const Case& case_;
  const Boundary<Backend, Real>& boundary_;
  OpenFaces<Backend, Real>& open_faces_;
  bool holds_bulk_ = std::ranges::any_of(case_.fluid.bulk_velocity, [](const auto& held) { return held.has_value(); });
  DirectSolver<Backend, Real> poisson_{flow_.link, case_.grid, flow_.slab, {}, flow_.memory.scratch_size};
  Reduction<Backend, MomentumTally> momentum_{flow_.link};
};

}  // namespace halocline
