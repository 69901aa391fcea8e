#pragma once

#include "solver/heat/solvers.hpp"
#include "solver/heat/steps.hpp"

namespace halocline {

/// Steps of any length. Each has two backward Euler stages with the same matrix, and ends on the second.
template <class Backend>
class ImplicitSteps final : public HeatSteps<Backend, double> {
  using Base = HeatSteps<Backend, double>;
  using Base::solid_, Base::rule_, Base::fields_;

 public:
  explicit ImplicitSteps(HeatSlab<Backend>& solid) : Base(solid, 0) {
    const double inertia = 1 / (implicit_weight * dt_);
    upload(solid.backend, &solid.control->inertia, inertia);
    solid.body.inertia = &solid.control->inertia;
    solver_ = make_solver(solid, fields_[0], fields_[1]);
  }

  void advance(int steps) override {
    HeatControl* const control = solid_.control;
    Clock clock = this->clock();
    for (int n = 0; n < steps; ++n) {
      for_each(solid_.backend, 1, Tick{control, rule_, 0});
      clock.begin_step(rule_);
      clock.end_step(rule_, 0);
      if (std::exchange(dt_, clock.dt) != clock.dt) solver_->change_inertia();
      if (stage(1, &control->first_stage) && stage(1 / implicit_weight - 1, &control->clock.time)) continue;
      stall_ = describe_stall(solid_.setup, solver_->convergence());
      clock.diverged = true;
      return this->set_clock(clock);
    }
  }

  std::string stall() const override { return stall_; }

 private:
  bool stage(double reach, const double* time) {
    for_each(solid_.backend, solid_.cells(), StartStage{fields_[0], fields_[1], reach});
    solid_.walls.sample_formulas(time);
    solid_.material.sample_sources(time);
    return solver_->solve_stage();
  }

  double dt_ = rule_.fixed_dt;  // that the solver is set for
  std::unique_ptr<HeatSolver<Backend>> solver_;
  std::string stall_;
};

}  // namespace halocline
