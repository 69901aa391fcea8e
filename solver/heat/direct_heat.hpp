#pragma once

#include "solver/grid/volume_mean.hpp"
#include "solver/heat/heat_solver.hpp"

namespace halocline {

/// For a uniform solid. One iteration is exact, but for round-off that another would remove.
template <class Backend>
class DirectHeat final : public HeatSolver<Backend> {
  using Base = HeatSolver<Backend>;
  using Base::backend_, Base::solid_, Base::temperature_;

 public:
  using Base::Base;

  void begin_steady() override {
    if (floats(case_)) {
      solid_.conduct(temperature_, residual_, this->totals_.mine());
      const auto totals = this->totals_.total().value;
      const double net = totals[Residual<double>::net];
      this->excess_part_ = net == 0 ? 0 : std::abs(net) / totals[Residual<double>::gross];
      require_balance(case_, net, this->excess_part_);
      residual_.excess = net / case_.grid.volume();
    }
    for_each(backend_, 1, BeginSolve{this->measure(residual_), this->convergence_});
  }

  void iterate() override {
    solver_.solve(change_[0], scratch_.data());
    add_change();
    this->judge(residual_);
  }

  void end_steady() override {
    if (floats(case_)) VolumeMean(solid_.link, solid_.body.grid, case_.grid.volume()).remove_from(temperature_);
  }

  bool solve_stage() override {
    const double diffusivity = *uniform_conductivity(case_) / case_.solid->phases.front().heat_capacity.value();
    in_phase(backend_, "residual", [&] { solid_.conduct(temperature_, residual_); });
    solver_.solve(change_[0], scratch_.data(), implicit_weight * diffusivity, &solid_.control->clock.dt);
    add_change();
    return true;
  }

  void restore(const SavedState& /*state*/) override { solid_.conduct(temperature_, residual_); }

 private:
  void add_change() {
    in_phase(backend_, "update", [&] { for_each(backend_, solid_.cells(), AddField{change_[0], temperature_}); });
  }

  const Case& case_ = solid_.setup;
  FieldSet<Backend, double> change_{backend_, solid_.layout, 1};
  Buffer<Backend, double> scratch_{backend_, SpectralLayout(case_.grid, solid_.slab.planes.size()).min_scratch()};
  DirectSolver<Backend, double> solver_{solid_.link, case_.grid, solid_.slab, conduction_problem(case_),
                                        scratch_.size()};
  Residual<double> residual_{this->convergence_, change_[0], this->optional(this->start_), 0,
                             1 / *uniform_conductivity(case_)};
};

}  // namespace halocline
