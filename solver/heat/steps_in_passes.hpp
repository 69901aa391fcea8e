#pragma once

#include "kernels/heat/uniform_steps.hpp"
#include "solver/heat/steps.hpp"

namespace halocline {

/// Forward Euler steps of a uniform solid, several to a pass, with one exchange of a halo that deep.
template <class Backend, class Real>
class StepsInPasses final : public HeatSteps<Backend, Real> {
  using Base = HeatSteps<Backend, Real>;
  using Base::solid_, Base::rule_, Base::fields_, Base::current_;

 public:
  StepsInPasses(HeatSlab<Backend>& solid, double rate)
      : Base(solid, rate, solid.world().size() > 1 ? steps_per_pass(solid.setup, solid.world().size()) : 1) {}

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
    for (auto next = dts.begin(); next != dts.end();) {
      const auto alike = static_cast<int>(std::find_if(next, dts.end(), [&](double dt) { return dt != *next; }) - next);
      const int count = ceil_div(alike, ceil_div(alike, most_steps_));
      const UniformStep<Real> step = step_of(*next);
      next += count;
      in_phase(solid_.backend, "step", [&] { pass(step, count, next == dts.end() ? this->clear_content() : nullptr); });
    }
    this->has_content_ |= steps > 0;
  }

 private:
  void pass(const UniformStep<Real>& step, int steps, HeatContent* content) {
    Real* const from = fields_[current_];
    current_ = 1 - current_;
    const auto sweep = [&](Range planes) {
      take_steps(solid_.backend, step, steps, from, fields_[current_], planes, content);
    };
    // As deep for a short pass, so that the content is summed in one order.
    halos_.overlap({{from}, most_steps_, most_steps_}, sweep, {});
  }

  UniformStep<Real> step_of(double dt) const {
    const Case& setup = solid_.setup;
    const Phase& phase = setup.solid->phases.front();
    const double per_heat = dt / phase.heat_capacity.value();
    UniformStep<Real> step{};
    step.own_weight = 1;
    step.volume = setup.grid.volume() / static_cast<double>(setup.grid.cells());
    step.heating = static_cast<Real>(per_heat * phase.source.value());
    for (const int d : {X, Y, Z}) {
      const Axis& axis = setup.grid.axes[d];
      step.axis[d] = static_cast<const Ends&>(solid_.body.grid.axis[d]);
      step.weight[d] =
          static_cast<Real>(axis.is_flat() ? 0 : per_heat * phase.conductivity.value() / axis.width(0) / axis.width(0));
      step.own_weight -= 2 * step.weight[d];
    }
    for (const Face face : setup.grid.faces()) {
      const GhostRule rule = heat_rule(setup, face, phase.conductivity.value());
      step.mirror[face.index()] = static_cast<Real>(rule.mirror);
      step.offset[face.index()] = static_cast<Real>(rule.scale * setup.condition(face).values[Temperature].value());
    }
    return step;
  }

  Clock clock_;
  int most_steps_ = steps_per_pass(solid_.setup, solid_.world().size());
  Halos<Backend, Real> halos_{solid_.link, solid_.slab, solid_.setup.grid.plane_size()};
};

}  // namespace halocline
