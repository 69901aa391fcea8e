#pragma once

#include "kernels/heat/constant_step.hpp"
#include "solver/grid/ghost_rule.hpp"
#include "solver/heat/steps.hpp"

namespace halocline {

/// Passes over a uniform solid on a uniform grid, with constant walls and source.
template <class Backend, class Real>
class ConstantPasses final : public HeatSteps<Backend, Real> {
  using Base = HeatSteps<Backend, Real>;
  using Base::solid_, Base::rule_, Base::fields_, Base::current_;

 public:
  using Base::Base;

  // Nothing on the device bears on dt, so the clock stays on the host and runs ahead.
  Clock clock() const override {
    solid_.backend.wait();
    return clock_;
  }
  void set_clock(const Clock& now) override { clock_ = now; }

  void advance(int steps) override {
    std::vector<double> dts(steps);
    for (double& dt : dts) {
      clock_.begin_step(rule_);
      clock_.end_step(rule_, this->rate_);
      dt = clock_.dt;
    }
    for (auto next = dts.begin(); next != dts.end(); current_ = 1 - current_) {
      const auto alike = static_cast<int>(std::find_if(next, dts.end(), [&](double dt) { return dt != *next; }) - next);
      const int count = this->steps_in_next_pass(alike);
      const ConstantStep<Real> step = step_of(*next);
      next += count;
      HeatContent* const content = next == dts.end() ? this->clear_content() : nullptr;
      solid_.take_steps(step, count, fields_[current_], fields_[1 - current_], content);
    }
    this->has_content_ |= steps > 0;
  }

 private:
  ConstantStep<Real> step_of(double dt) const {
    const Case& setup = solid_.setup;
    const Phase& phase = setup.solid->phases.front();
    const double per_heat = dt / phase.heat_capacity.value();
    ConstantStep<Real> step{};
    static_cast<PassGrid&>(step) = solid_.pass_grid();
    step.own_weight = 1;
    step.heating = static_cast<Real>(per_heat * phase.source.value());
    for (const int d : {X, Y, Z}) {
      const Axis& axis = setup.grid.axes[d];
      step.weight[d] =
          static_cast<Real>(axis.is_flat() ? 0 : per_heat * phase.conductivity.value() / axis.width(0) / axis.width(0));
      step.own_weight -= 2 * step.weight[d];
    }
    for (const Face face : setup.grid.faces()) {
      const GhostRule rule = heat_rule(setup, face, phase.conductivity.value());
      const double offset = rule.scale * setup.condition(face).values[Temperature].value();
      step.walls[face.index()].ghost = {static_cast<Real>(rule.mirror), static_cast<Real>(offset)};
    }
    return step;
  }

  Clock clock_;
};

}  // namespace halocline
