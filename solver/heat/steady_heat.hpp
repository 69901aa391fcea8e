#pragma once

#include "solver/heat/gauges.hpp"
#include "solver/heat/solvers.hpp"
#include "solver/run/model.hpp"

namespace halocline {

/// A steady problem. Each iteration is a step, so the time loop reports, stops and resumes it as it does any run.
template <class Backend>
class SteadyHeat final : public Model {
 public:
  explicit SteadyHeat(std::unique_ptr<HeatSlab<Backend>> solid) : solid_(std::move(solid)) {}

  /// The answer depends on no initial condition.
  void start(const FieldSources& /*given*/) override {
    const Stopwatch watch;
    solver_ = make_solver(*solid_, temperature_[0], nullptr);
    solver_->begin_steady();
    now_ = solver_->convergence();
    seconds_to_prepare_ = watch.seconds();
  }

  void restore(const SavedState& state, bool case_changed) override {
    start({});
    clock_.step = state.clock.step;
    if (case_changed) return;
    clock_ = state.clock;
    solid_->world().agree([&] { temperature_.fill(0, state.field("T")); });
    for_each_scalar([&](const char* name, double& value) { value = state.scalars.at(name); });
    now_.iterations = static_cast<int>(state.scalars.at("iterations"));
    solver_->set_convergence(now_);
    if (!has_converged()) solver_->restore(state);
  }

  void advance(int steps) override {
    for (int n = 0; n < steps && now_.goes_on; ++n) {
      solver_->iterate();
      now_ = solver_->convergence();
      ++clock_.step;
      clock_.change = now_.error;
      clock_.diverged = !now_.goes_on && !has_converged();
      if (has_converged()) solver_->end_steady();
    }
  }

  Clock clock() override { return clock_; }

  Results results() override {
    Results results = gauges_.results(temperature_[0]);
    results.insert(results.begin(), {{"residual", now_.residual}, {"imbalance", now_.imbalance}});
    return results;
  }

  Results conclusions() override {
    Results results = gauges_.volume_fractions();
    if (const auto axis = driven_axis(case_)) {
      results.emplace_back("percolating_fraction", solver_->percolating_part());
      if (has_converged()) {
        const double effective = percolates() ? gauges_.effective_conductivity(temperature_[0], *axis) : 0;
        results.emplace_back("effective_conductivity", effective);
        results.emplace_back("tortuosity", percolates() ? solid_->material.mean_conductivity() / effective : INFINITY);
      }
    }
    results.emplace_back("iterations", now_.iterations);
    return results;
  }

  std::vector<Field> snapshot(const std::set<std::string>& /*variables*/) override {
    return {{"T", temperature_.stored(0)}};
  }

  State state() override {
    State state{clock_, {{"iterations", now_.iterations}}, snapshot({})};
    for_each_scalar([&](const char* name, double value) { state.scalars[name] = value; });
    if (!has_converged()) solver_->save(state);
    return state;
  }

  std::string remarks() const override {
    if (const auto axis = driven_axis(case_); axis && !percolates()) {
      return fmt::format("Nothing percolates: no conducting path joins {} to {}", case_.grid.face_name({*axis, 0}),
                         case_.grid.face_name({*axis, 1}));
    }
    if (solver_->excess_part() < 1e-10) return "";
    return fmt::format("As sampled, the sources miss their balance by {:.2g}%, which is taken out evenly",
                       100 * solver_->excess_part());
  }

  std::string why_failed(const Clock& /*clock*/) const override {
    return "the steady solve did not converge: " + describe_stall(case_, now_);
  }
  double seconds_to_prepare() const override { return seconds_to_prepare_; }
  std::size_t allocated_bytes() const override { return solid_->backend.peak_bytes; }

 private:
  bool has_converged() const { return case_.time.is_steady(clock_); }
  bool percolates() const { return solver_->percolating_part() > 0; }

  template <class Visit>
  void for_each_scalar(Visit visit) {
    visit("residual", now_.residual);
    visit("imbalance", now_.imbalance);
    visit("reference", now_.reference);
    visit("unit", now_.unit);
    visit("curvature", now_.search.curvature);
  }

  std::unique_ptr<HeatSlab<Backend>> solid_;
  const Case& case_ = solid_->setup;
  FieldSet<Backend, double> temperature_{solid_->backend, solid_->layout, 1};
  HeatGauges<Backend, double> gauges_{*solid_};
  std::unique_ptr<HeatSolver<Backend>> solver_;
  Clock clock_;
  Convergence now_;
  double seconds_to_prepare_ = 0;
};

}  // namespace halocline
