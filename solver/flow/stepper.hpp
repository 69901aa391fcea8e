#pragma once

#include "kernels/flow/stencil_ops.hpp"
#include "solver/flow/forcing.hpp"
#include "solver/flow/implicit_diffusion.hpp"
#include "solver/flow/open_faces.hpp"
#include "solver/grid/lookahead.hpp"

namespace halocline {

/// Three Runge-Kutta stages with a projection after each. All of it is queued, and none of it waits for the host.
///
/// The velocity is always `predicted - grad(potential) + shift`; see kernels/flow/flow_view.hpp. A stage reads one set
/// of fields and writes the other, and the direct solvers then work in the set that was read.
template <class Backend, class Real>
class Stepper {
 public:
  Stepper(FlowSlab<Backend, Real>& flow, Boundary<Backend, Real>& boundary, OpenFaces<Backend, Real>& open_faces)
      : flow_(flow), backend_(flow.backend), case_(flow.setup), boundary_(boundary), open_faces_(open_faces) {
    if (case_.time.implicit != Implicit::none) implicit_.emplace(flow, boundary);
    for (const int c : case_.grid.named_axes()) {
      lookahead_.watch(case_.fluid.force[c], std::nullopt, 0, squared_rate_per_force(case_.grid, c));
    }
    for (const Face face : case_.grid.faces()) {
      for (const int c : case_.components()) {
        lookahead_.watch(case_.condition(face).values[c], face, rate_per_speed(case_.grid, c, face));
      }
    }
  }

  /// It ends in set `b`.
  void step(int a, int b) {
    lookahead_.limit_step(rule_);
    for_each(backend_, 1, BeginStep{control_, rule_});
    stage<0>(a, b);
    stage<1>(b, a);
    stage<2>(a, b);
    for_each(backend_, 1, EndStep{control_, rule_, buoyancy_of(case_), rates_.finish()});
  }

  void limit_first_step() const { lookahead_.limit_first_step(rule_); }

  StepRule rule(Implicit implicit) const {
    return step_rule(case_, implicit, std::max(boundary_.driven_rate(), forcing_.driven_rate()));
  }

  /// Brings the boundary values of a set, and the forces, to a time in the back end's memory.
  void sample_formulas(int set, const double* time) const {
    boundary_.sample_formulas(set, time);
    open_faces_.balance_given(set);
    forcing_.sample_formulas(time);
  }

  /// Finds the potential and the shifts that free a set of divergence.
  void project(int set, int scratch_set, Purpose purpose, Real* potential, Solution solution = Solution::field) {
    HoldBulkVelocity hold{control_, {}, {}, {}, case_.grid.volume(), purpose};
    for (const int c : {X, Y, Z}) {
      hold.is_held[c] = case_.fluid.bulk_velocity[c].has_value();
      hold.target[c] = case_.fluid.bulk_velocity[c].value_or(0);
    }
    const bool holds_bulk = hold.is_held != std::array{false, false, false};

    in_phase(backend_, "divergence", [&] {
      const Divergence<Real> source{flow_.components(set), potential};
      for_each_cell(backend_, flow_.grid.view(), source, holds_bulk ? momentum_.mine() : nullptr);
      open_faces_.add_outflow(set, purpose, potential);
      boundary_.exchange(set);
    });
    if (holds_bulk) momentum_.start();
    poisson_.solve(potential, flow_.sets[scratch_set].scratch().data(), solution);
    if (!holds_bulk) return;
    hold.momentum = momentum_.finish();
    for_each(backend_, 1, hold);
  }

  /// The pressure of the flow in a set: the potential of its acceleration. That of a stage would be only first-order
  /// accurate. It works in the tendency's set, and leaves the idle one with the velocity at the cell centres, unless
  /// `pressure` is one of its fields.
  void solve_pressure(int set, Purpose::Kind kind, Real* pressure, Solution solution = Solution::field) {
    const Clock clock = flow_.read_control().clock;
    // Boundary values need not be defined outside the run, so their rates look back where they can.
    const double interval =
        clock.step > 0 ? -std::min(clock.allowed_dt, clock.time) / 16 : clock.next_allowed_dt(rule_) / 16;
    case_.is_heated() ? accelerate<true>(set) : accelerate<false>(set);
    open_faces_.advance(0, set, 1 - set);
    boundary_.sample_formulas(tendency_set, &control_->clock.time, interval);
    open_faces_.balance_given(tendency_set);
    project(tendency_set, tendency_set, {kind}, pressure, solution);
  }

 private:
  template <int Stage>
  void stage(int from, int to) {
    implicit_ ? predict<Stage, true>(from, to) : predict<Stage, false>(from, to);
    if (Stage == stage_count - 1) rates_.start();
    open_faces_.advance(Stage, from, to);
    sample_formulas(to, &control_->stage_end[Stage]);
    if (implicit_) implicit_->solve(Stage, to, from);
    project(to, from, {implicit_ ? Purpose::carry : Purpose::shift, Stage}, flow_.potential[0]);
    if (implicit_) implicit_->update_pressure(Stage);
  }

  template <int Stage, bool IsImplicit>
  void predict(int from, int to) {
    const auto predict_with = [&]<bool Heated> {
      const RungeKuttaStage<Real, Stage, Heated, IsImplicit> op{
          flow_.components(to), flow_.components(tendency_set), forcing_.view(),
          physics_of<Real>(case_, IsImplicit ? case_.time.implicit : Implicit::none)};
      typename decltype(op)::Totals* totals = nullptr;
      if constexpr (Stage == stage_count - 1) totals = rates_.mine();
      const auto advance_planes = [&](Range planes) { sweep(backend_, boundary_.view(from), op, planes, totals); };
      // An implicit stage has the potential's halo already, and its own results are not yet final.
      if constexpr (IsImplicit) {
        flow_.halos.overlap({{flow_.pressure[0]}}, advance_planes, {});
      } else {
        flow_.halos.overlap(flow_.potential_halo(), advance_planes, flow_.halo(to));
      }
    };
    in_phase(backend_, "momentum", [&] {
      case_.is_heated() ? predict_with.template operator()<true>() : predict_with.template operator()<false>();
    });
  }

  template <bool Heated>
  void accelerate(int set) {
    const SampleAcceleration<Real, Heated> op{{},
                                              flow_.components(tendency_set),
                                              flow_.components(1 - set),
                                              forcing_.view(),
                                              physics_of<Real>(case_, Implicit::none)};
    const auto sweep_planes = [&](Range planes) { sweep(backend_, boundary_.view(set), op, planes, nullptr); };
    in_phase(backend_, "momentum",
             [&] { flow_.halos.overlap(flow_.potential_halo(), sweep_planes, {{op.acceleration[Z]}}); });
  }

  FlowSlab<Backend, Real>& flow_;
  Backend& backend_;
  const Case& case_;
  FlowControl* control_ = flow_.control.data();
  Boundary<Backend, Real>& boundary_;
  OpenFaces<Backend, Real>& open_faces_;
  Forcing<Backend, Real> forcing_{flow_};
  Lookahead<Backend> lookahead_{backend_, case_.grid, &control_->clock};
  std::optional<ImplicitDiffusion<Backend, Real>> implicit_;
  DirectSolver<Backend, Real> poisson_{flow_.link, case_.grid, flow_.slab, {}, flow_.memory.scratch_size};
  StepRule rule_ = rule(case_.time.implicit);
  Reduction<Backend, RateTally> rates_{flow_.link};
  Reduction<Backend, MomentumTally> momentum_{flow_.link};
};

}  // namespace halocline
