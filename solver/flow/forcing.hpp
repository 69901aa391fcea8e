#pragma once

#include "solver/flow/flow_slab.hpp"
#include "solver/flow/setup.hpp"
#include "solver/grid/sampling.hpp"
#include "solver/grid/timed_formula.hpp"

namespace halocline {

/// The case's force. Each component is one number in the control, or else a field.
template <class Backend, class Real>
class Forcing {
 public:
  explicit Forcing(FlowSlab<Backend, Real>& flow)
      : flow_(flow), fields_(flow.backend, flow.memory.layout, flow.memory.force_fields) {
    flow.world().agree([&] {
      for (const int c : flow.setup.grid.named_axes()) load(c);
    });
    driven_rate_ = flow.world().max(driven_rate_);
  }

  /// What the components that do not depend on time ask of dt.
  double driven_rate() const { return driven_rate_; }

  Force<Real> view() const {
    Force<Real> force{{}, flow_.memory.force_fields > 0};
    for (const int c : {X, Y, Z}) {
      force.fields[c] = {field_[c] != nullptr ? field_[c] : flow_.potential[0], field_[c] != nullptr ? Real{1} : 0};
    }
    return force;
  }

  /// `time` is in the back end's memory.
  void sample_formulas(const double* time) const {
    for (const int c : {X, Y, Z}) {
      if (!formula_[c]) continue;
      in_phase(flow_.backend, "force", [&] {
        field_[c] != nullptr ? formula_[c]->sample(time, field_[c])
                             : formula_[c]->sample(time, &flow_.control.data()->force[c]);
      });
    }
  }

 private:
  void load(int c) {
    const Grid& grid = flow_.setup.grid;
    const Formula& force = flow_.setup.fluid.force[c];
    Points points(grid, c);
    Range planes = flow_.slab.planes;
    double largest = 0;
    if (force.varies_in_space()) {
      const auto field = static_cast<int>(3 - std::ranges::count(field_, nullptr));
      field_[c] = fields_[field];
      fields_.fill(field, noting_largest(sample(force, grid, points), largest));
    } else {
      points.collapse();
      planes = {0, 1};
      flow_.edit_control([&](FlowControl& control) {
        noting_largest(sample(force, grid, points), largest)(planes, {&control.force[c], 1});
      });
    }
    if (force.varies_in_time()) {
      formula_[c].emplace(flow_.backend, force, points, planes);
    } else {
      driven_rate_ = std::max(driven_rate_, std::sqrt(largest * squared_rate_per_force(grid, c)));
    }
  }

  FlowSlab<Backend, Real>& flow_;
  FieldSet<Backend, Real> fields_;
  std::array<Real*, 3> field_{};
  std::array<std::optional<TimedFormula<Backend>>, 3> formula_;
  double driven_rate_ = 0;
};

}  // namespace halocline
