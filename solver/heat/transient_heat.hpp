#pragma once

#include "solver/grid/sampling.hpp"
#include "solver/heat/gauges.hpp"
#include "solver/heat/steps.hpp"
#include "solver/run/model.hpp"

namespace halocline {

/// Gives the steps of a solid their first temperature, and hands out what they leave.
template <class Backend, class Real>
class TransientHeat final : public Model {
 public:
  TransientHeat(std::unique_ptr<HeatSlab<Backend>> solid, std::unique_ptr<HeatSteps<Backend, Real>> steps)
      : solid_(std::move(solid)), steps_(std::move(steps)) {}

  void start(const FieldSources& given) override {
    const Formula& formula = case_.initial.values[Temperature];
    if (given.contains("T")) {
      fill(given.at("T"));
    } else if (!formula.is_zero()) {
      fill(sample(formula, case_.grid, Points(case_.grid, Temperature)));
    }
    steps_->begin({});
  }

  void restore(const SavedState& state, bool case_changed) override {
    fill(state.field("T"));
    step_ = state.clock.step;
    case_changed ? steps_->begin(state.clock) : steps_->set_clock(state.clock);
  }

  void advance(int steps) override {
    [[maybe_unused]] const auto range = Backend::trace("steps");
    while (steps > 0) {
      const auto to_check = static_cast<int>(steady_check_steps - step_ % steady_check_steps);
      const bool checks = case_.time.steady > 0 && to_check <= steps;
      const int taken = checks ? to_check : steps;
      steps_->advance(checks ? taken - 1 : taken);
      if (checks) take_checked_step();
      step_ += taken;
      steps -= taken;
    }
  }

  Clock clock() override { return steps_->clock(); }

  Results results() override {
    solid_->walls.sample_formulas(&solid_->control->clock.time);
    return gauges_.results(steps_->temperature(), steps_->content());
  }

  Results conclusions() override { return gauges_.volume_fractions(); }
  std::vector<Field> snapshot(const std::set<std::string>& /*variables*/) override { return {{"T", steps_->stored()}}; }
  State state() override { return {clock(), {}, snapshot({})}; }

  std::string advice() override {
    constexpr double many_steps = 1e5;
    const Clock now = clock();
    const double steps = std::min((case_.time.end - now.time) * now.rate / case_.time.cfl,
                                  static_cast<double>(case_.time.steps - now.step));
    if (case_.time.end == unlimited || steps < many_steps) return "";
    return fmt::format("Stability limits dt to {:.3g}, so {:.2g} steps remain. A longer time.dt is taken implicitly",
                       now.dt, steps);
  }

  std::string remarks() const override {
    // Else the description of the case has said it.
    if (!may_step_implicitly(case_) || solid_->body.inertia != nullptr) return "";
    return "time.dt is stable, so the method is " + describe_method(case_, false) +
           (case_.is_single ? ", in single precision" : "");
  }

  std::string why_failed(const Clock& clock) const override {
    const std::string stall = steps_->stall();
    return stall.empty() ? describe_blow_up(clock, "temperature (T)") + ". Check the case's formulas in t"
                         : fmt::format("step {}, time {:g}, dt {:g} did not converge: {}", clock.step, clock.time,
                                       clock.dt, stall);
  }

  std::size_t allocated_bytes() const override { return solid_->backend.peak_bytes; }

 private:
  void fill(const PlaneSource& source) {
    solid_->world().agree([&] { steps_->fill(source); });
  }

  void take_checked_step() {
    const auto change = [&] {
      for_each_cell(solid_->backend, solid_->body.grid, KeepField<Real>{steps_->temperature(), kept_[0]},
                    change_.mine());
      return change_.total().value[0];
    };
    change();  // which keeps the field
    steps_->advance(1);
    Clock now = clock();
    now.note_change(change());
    steps_->set_clock(now);
  }

  std::unique_ptr<HeatSlab<Backend>> solid_;
  std::unique_ptr<HeatSteps<Backend, Real>> steps_;
  const Case& case_ = solid_->setup;
  HeatGauges<Backend, Real> gauges_{*solid_};
  FieldSet<Backend, Real> kept_{solid_->backend, solid_->layout, case_.time.steady > 0 ? 1 : 0};
  Reduction<Backend, typename KeepField<Real>::Totals> change_{solid_->link};
  Index step_ = 0;  // that the queued steps will reach
};

}  // namespace halocline
