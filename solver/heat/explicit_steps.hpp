#pragma once

#include <map>

#include "solver/grid/lookahead.hpp"
#include "solver/heat/steps.hpp"

namespace halocline {

/// Forward Euler steps of any solid, one to a pass. The clock is on the device, so that dt can follow the formulas.
template <class Backend, class Real>
class ExplicitSteps : public HeatSteps<Backend, Real> {
  using Base = HeatSteps<Backend, Real>;

 public:
  ExplicitSteps(HeatSlab<Backend>& solid, double rate) : Base(solid, rate) {
    const Case& setup = solid.setup;
    for (const Phase& phase : setup.solid->phases) lookahead_.watch(phase.source, std::nullopt);
    for (const Face face : setup.grid.faces()) lookahead_.watch(setup.condition(face).values[Temperature], face);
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
    for (; steps > 0; current_ = 1 - current_) {
      const int count = this->steps_in_next_pass(steps);
      steps -= count;
      this->has_content_ = steps == 0 && leaves_content();
      replay(current_, count, this->has_content_);
    }
  }

 protected:
  using Base::solid_, Base::rule_, Base::fields_, Base::current_;

  /// Moves the clock through step `s` of a pass, and samples the formulas for it.
  void tick(int s) const {
    HeatControl* const control = solid_.control;
    lookahead_.limit_step(rule_);
    for_each(solid_.backend, 1, Tick{control, rule_, this->rate_});
    solid_.walls.sample_formulas(&control->start, s);
    // A source owes nothing to the temperature, so the midpoint rule is free.
    solid_.material.sample_sources(&control->middle);
  }

 private:
  virtual bool leaves_content() const { return true; }

  virtual void pass(int from, int /*steps*/, HeatContent* content) {
    tick(0);
    in_phase(solid_.backend, "step", [&] {
      solid_.conduct(fields_[from], EulerStep<Real>{&solid_.control->clock.dt, fields_[1 - from]}, content);
    });
  }

  void replay(int from, int steps, bool tallies) {
    std::function<void()>& recorded = recorded_[{from, steps, tallies}];
    if (!recorded) {
      recorded = solid_.backend.record([=, this] { pass(from, steps, tallies ? this->clear_content() : nullptr); });
    }
    recorded();
  }

  Lookahead<Backend> lookahead_{solid_.backend, solid_.setup.grid, &solid_.control->clock};
  std::map<std::tuple<int, int, bool>, std::function<void()>> recorded_;
};

}  // namespace halocline
