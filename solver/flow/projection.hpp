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
    in_phase(flow_.backend, "divergence", [&] { take_divergence(set, scratch_set, purpose, potential); });
    if (holds_bulk_) momentum_.start();
    poisson_.solve(potential, scratch(scratch_set), solution);
    if (holds_bulk_) hold_bulk_velocity(purpose);
  }

 private:
  Real* scratch(int set) const { return flow_.sets[set].scratch().data(); }

  void take_divergence(int set, int scratch_set, Purpose purpose, Real* field) {
    const Divergence<Real> divergence{flow_.components(set), field};
    MomentumTally* const momentum = holds_bulk_ ? momentum_.mine() : nullptr;
    // Open faces add to a stored divergence, and modes must not overwrite what is being read.
    if (poisson_.can_take_source() && open_faces_.are_none() && scratch_set != set) {
      poisson_.take_source(flow_.grid.view(), divergence, momentum, scratch(scratch_set));
    } else {
      for_each_cell(flow_.backend, flow_.grid.view(), divergence, momentum);
      open_faces_.add_outflow(set, purpose, field);
    }
    boundary_.exchange(set);
  }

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
