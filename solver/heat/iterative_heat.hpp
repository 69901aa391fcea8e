#pragma once

#include "solver/heat/bodies.hpp"
#include "solver/heat/heat_solver.hpp"

namespace halocline {

/// For any solid: flexible conjugate gradients, with a multigrid cycle to propose each direction.
template <class Backend>
class IterativeHeat final : public HeatSolver<Backend> {
  using Base = HeatSolver<Backend>;
  using Base::backend_, Base::solid_, Base::temperature_, Base::convergence_;

 public:
  using Base::Base;

  void begin_steady() override {
    take_reference();
    if (const auto axis = driven_axis(solid_.setup)) percolating_part_ = bodies_.percolating_part(*axis);
    this->excess_part_ = bodies_.level();
    residual_.other = this->optional(bodies_.excess());
    solid_.conduct(temperature_, residual_);
  }

  void iterate() override {
    if (!replay_) replay_ = backend_.record([this] { descend(); });
    replay_();
  }

  void end_steady() override { bodies_.centre(); }

  bool solve_stage() override {
    take_reference();
    solid_.conduct(temperature_, residual_);
    if (!replay_) {
      replay_ = backend_.record_loop([this] { descend(); }, &convergence_->goes_on, solid_.world().size() > 1);
    }
    replay_();
    return this->convergence().error < solid_.setup.solid->tolerance;
  }

  void change_inertia() override { multigrid_.update_sinks(); }

  void save(State& state) override { state.fields.push_back({direction_name, direction_.stored(0)}); }

  void restore(const SavedState& state) override {
    solid_.world().agree([&] { direction_.fill(0, state.field(direction_name)); });
    solid_.conduct(temperature_, residual_);
  }

  double percolating_part() const override { return percolating_part_; }

 private:
  static constexpr const char* direction_name = "search_direction";

  /// It sets the unit of the residual, which must then be found again.
  void take_reference() { for_each(backend_, 1, BeginSolve{this->measure(residual_), convergence_}); }

  void descend() {
    float* const proposal = multigrid_.solution();
    Search* const search = &convergence_->search;
    in_phase(backend_, "cycle", [&] { multigrid_.cycle(); });
    in_phase(backend_, "products", [&] {
      solid_.conduct(proposal, MeasureProposal<double>{multigrid_.rhs(), direction_[0]}, products_.mine());
    });
    products_.start();
    for_each(backend_, 1, ChooseStep{products_.finish(), search, search});
    in_phase(backend_, "update",
             [&] { for_each(backend_, solid_.cells(), Descend{convergence_, proposal, direction_[0], temperature_}); });
    this->judge(residual_);
  }

  Multigrid<Backend> multigrid_{solid_};  // first, so that what it needs while it is built has room
  FieldSet<Backend, double> direction_{backend_, solid_.layout, 1};
  Bodies<Backend> bodies_{solid_, multigrid_, temperature_, direction_[0]};
  Residual<float> residual_{convergence_, multigrid_.rhs(), this->optional(this->start_)};
  Reduction<Backend, MeasureProposal<double>::Totals> products_{solid_.link};
  double percolating_part_ = 0;
  std::function<void()> replay_;  // an iteration of a steady solve, or all of a stage's
};

}  // namespace halocline
