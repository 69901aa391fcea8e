#pragma once

#include "solver/flow/implicit_diffusion.hpp"
#include "solver/flow/predictor.hpp"
#include "solver/flow/projection.hpp"
#include "solver/grid/lookahead.hpp"

namespace halocline {

/// The time step: three Runge-Kutta stages with a projection after each. It is queued whole, and never waits for the
/// host. A stage reads one set of fields and writes the other, and the direct solvers then work in the one that was
/// read.
template <class Backend, class Real>
class Stepper {
 public:
  Stepper(FlowSlab<Backend, Real>& flow, Boundary<Backend, Real>& boundary, OpenFaces<Backend, Real>& open_faces)
      : flow_(flow), case_(flow.setup), boundary_(boundary), open_faces_(open_faces) {
    if (case_.time.implicit != Implicit::none) diffusion_.emplace(flow, boundary);
    watch_formulas();
  }

  /// It ends in set `to`.
  void step(int from, int to) {
    choose_dt();
    stage(0, from, to);
    stage(1, to, from);
    stage(2, from, to);
    advance_clock();
  }

  void stage(int s, int from, int to) {
    predictor_.advance(s, from, to);                 // u* = u + dt (gamma F + zeta F_before)
    open_faces_.advance(s, from, to);                // du/dt + U du/dn = 0 on the outlets
    sample_formulas(to, &control_->stage_end[s]);    // boundary values and forces
    if (diffusion_) diffusion_->solve(s, to, from);  // (1 - beta dt D) u** = u*
    projection_.project(to, {diffusion_ ? Purpose::carry : Purpose::shift, s});  // laplace(phi) = div u**
    if (diffusion_) diffusion_->update_pressure(s);  // p += (phi - beta dt D phi) / ((alpha + beta) dt)
  }

  /// Brings the boundary values of a set, and the forces, to a time in the back end's memory.
  void sample_formulas(int set, const double* time) const {
    boundary_.sample_formulas(set, time);
    open_faces_.balance_given(set);
    predictor_.forcing().sample_formulas(time);
  }

  /// For a velocity that no step has left.
  void project(int set) { projection_.project(set, {}); }
  void limit_first_step() const { lookahead_.limit_first_step(rule_); }

  StepRule rule(Implicit implicit) const {
    return step_rule(case_, implicit, std::max(boundary_.driven_rate(), predictor_.forcing().driven_rate()));
  }

  /// The pressure of the flow in a set: the potential of its acceleration. That of a stage would be only first-order
  /// accurate. It works in the tendency's set, and leaves the idle one with the velocity at the cell centres, unless
  /// `pressure` is one of its fields.
  void solve_pressure(int set, Purpose::Kind kind, Real* pressure, Solution solution = Solution::field) {
    const Clock clock = flow_.read_control().clock;
    // Boundary values need not be defined outside the run, so their rates look back where they can.
    const double interval =
        clock.step > 0 ? -std::min(clock.allowed_dt, clock.time) / 16 : clock.next_allowed_dt(rule_) / 16;
    predictor_.find_acceleration(set);
    open_faces_.advance(0, set, 1 - set);
    boundary_.sample_formulas(tendency_set, &control_->clock.time, interval);
    open_faces_.balance_given(tendency_set);
    projection_.project(tendency_set, tendency_set, {kind}, pressure, solution);
  }

 private:
  void choose_dt() {
    lookahead_.limit_step(rule_);
    for_each(flow_.backend, 1, BeginStep{control_, rule_});
  }

  void advance_clock() { for_each(flow_.backend, 1, EndStep{control_, rule_, buoyancy_of(case_), predictor_.rates()}); }

  void watch_formulas() {
    for (const int c : case_.grid.named_axes()) {
      lookahead_.watch(case_.fluid.force[c], std::nullopt, 0, squared_rate_per_force(case_.grid, c));
    }
    for (const Face face : case_.grid.faces()) {
      for (const int c : case_.components()) {
        lookahead_.watch(case_.condition(face).values[c], face, rate_per_speed(case_.grid, c, face));
      }
    }
  }

  FlowSlab<Backend, Real>& flow_;
  const Case& case_;
  FlowControl* control_ = flow_.control.data();
  Boundary<Backend, Real>& boundary_;
  OpenFaces<Backend, Real>& open_faces_;
  Predictor<Backend, Real> predictor_{flow_, boundary_};
  Lookahead<Backend> lookahead_{flow_.backend, case_.grid, &control_->clock};
  std::optional<ImplicitDiffusion<Backend, Real>> diffusion_;
  Projection<Backend, Real> projection_{flow_, boundary_, open_faces_};
  StepRule rule_ = rule(case_.time.implicit);
};

}  // namespace halocline
