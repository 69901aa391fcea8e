#pragma once

#include "solver/grid/lookahead.hpp"
#include "solver/heat/steps.hpp"

namespace halocline {

/// Forward Euler steps of any solid.
template <class Backend, class Real>
class ExplicitSteps final : public HeatSteps<Backend, Real> {
  using Base = HeatSteps<Backend, Real>;
  using Base::solid_, Base::rule_, Base::fields_, Base::current_;

 public:
  ExplicitSteps(HeatSlab<Backend>& solid, double rate) : Base(solid, rate) {
    const Case& setup = solid.setup;
    for (const Phase& phase : setup.solid->phases) lookahead_.watch(phase.source, std::nullopt);
    for (const Face face : setup.grid.faces()) lookahead_.watch(setup.condition(face).values[Temperature], face);
    for (const int from : {0, 1}) {
      replay_[from] = solid.backend.record([this, from] { step(from, nullptr); });
      replay_last_[from] = solid.backend.record([this, from] { step(from, this->clear_content()); });
    }
  }

  void begin(Clock clock) override {
    Base::begin(clock);
    // A poor conductor's stable step may dwarf the run, and the looks could not shorten it enough.
    Clock first = this->clock();
    if (rule_.end > first.time) first.rate = std::max(first.rate, rule_.cfl / (rule_.end - first.time));
    this->set_clock(first);
    lookahead_.limit_first_step(rule_);
  }

  void advance(int steps) override {
    for (int n = 0; n < steps; ++n, current_ = 1 - current_) (n + 1 < steps ? replay_ : replay_last_)[current_]();
    this->has_content_ |= steps > 0;
  }

 private:
  void step(int from, HeatContent* content) {
    HeatControl* const control = solid_.control;
    lookahead_.limit_step(rule_);
    for_each(solid_.backend, 1, Tick{control, rule_, this->rate_});
    solid_.walls.sample_formulas(&control->start);
    // A source owes nothing to the temperature, so the midpoint rule is free.
    solid_.material.sample_sources(&control->middle);
    in_phase(solid_.backend, "step", [&] {
      solid_.conduct(fields_[from], EulerStep<Real>{&control->clock.dt, fields_[1 - from]}, content);
    });
  }

  Lookahead<Backend> lookahead_{solid_.backend, solid_.setup.grid, &solid_.control->clock};
  std::array<std::function<void()>, 2> replay_;
  std::array<std::function<void()>, 2> replay_last_;
};

}  // namespace halocline
