#pragma once

#include "kernels/heat/tabulated_step.hpp"
#include "solver/elliptic/laplacian.hpp"
#include "solver/grid/ghost_rule.hpp"
#include "solver/heat/explicit_steps.hpp"

namespace halocline {

/// Passes over a uniform solid whose grid, walls or source vary. What each step needs is tabulated before the pass.
template <class Backend, class Real>
class TabulatedPasses final : public ExplicitSteps<Backend, Real> {
  using Base = ExplicitSteps<Backend, Real>;
  using Base::solid_, Base::fields_;

 public:
  TabulatedPasses(HeatSlab<Backend>& solid, double rate) : Base(solid, rate) {
    const Case& setup = solid.setup;
    const double conductivity = *uniform_conductivity(setup);
    static_cast<PassGrid&>(step_) = solid.pass_grid();
    for (const int d : {X, Y, Z}) {
      for (const int end : {0, 1}) step_.weights[d][end] = tabulate_weights(d, end, conductivity);
    }
    step_.walls.fill({1, 0, {zero_.data(), 0}, 0});
    for (const Face face : setup.grid.faces()) {
      if (!is_exposed(setup, face)) continue;
      const GhostRule rule = heat_rule(setup, face, conductivity);
      step_.walls[face.index()] = {static_cast<Real>(rule.mirror), rule.scale, solid.body.walls[face.index()].value,
                                   solid.walls.step_stride(face)};
    }
    step_.values = values_.data();
    step_.source_field = solid.body.source_fields;
    step_.phase = solid.body.source_fields == nullptr && solid.body.phase_count > 1 ? solid.body.phase : nullptr;
  }

 private:
  bool leaves_content() const override { return solid_.setup.grid.is_uniform(); }

  void pass(int from, int steps, HeatContent* content) override {
    for (int s = 0; s < steps; ++s) {
      this->tick(s);
      for_each(solid_.backend, solid_.body.phase_count,
               KeepStep<Real>{&solid_.control->clock.dt, solid_.body.phases, values_.data() + s});
    }
    solid_.take_steps(step_, steps, fields_[from], fields_[1 - from], content);
  }

  const Real* tabulate_weights(int d, int end, double conductivity) {
    const Axis& axis = solid_.setup.grid.axes[d];
    const Range cells = d == Z ? solid_.slab.planes : Range{0, axis.cells()};
    std::vector<Real> weights;
    for (int i = cells.begin - solid_.steps_per_pass; i < cells.end + solid_.steps_per_pass; ++i) {
      const double weight = conductivity * neighbour_weight(axis, false, axis.source(i), end);
      weights.push_back(static_cast<Real>(axis.is_flat() ? 0 : weight));
    }
    return weights_.emplace_back(solid_.backend, weights).data() + solid_.steps_per_pass;
  }

  TabulatedStep<Real> step_{};
  Buffer<Backend, double> zero_{solid_.backend, 1};
  std::vector<Buffer<Backend, Real>> weights_;
  Buffer<Backend, StepValues<Real>> values_{solid_.backend, solid_.steps_per_pass};
};

}  // namespace halocline
