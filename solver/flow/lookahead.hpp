#pragma once

#include "solver/flow/flow_slab.hpp"
#include "solver/flow/setup.hpp"
#include "solver/grid/timed_formula.hpp"

namespace halocline {

/// Keeps an adaptive step short enough for the formulas in time, of which the flow itself gives no warning.
/// Every rank probes the same points, so nothing travels.
template <class Backend, class Real>
class Lookahead {
 public:
  explicit Lookahead(FlowSlab<Backend, Real>& flow) : flow_(flow) {
    const Case& setup = flow.setup;
    if (setup.time.dt) return;
    for (const int c : setup.grid.named_axes()) {
      watch(setup.fluid.force[c], std::nullopt, 0, squared_rate_per_force(setup.grid, c));
    }
    for (const Face face : setup.grid.faces()) {
      for (const int c : setup.components()) {
        watch(setup.condition(face).values[c], face, rate_per_speed(setup.grid, c, face), 0);
      }
    }
  }

  void limit_step(const StepRule& rule) const {
    Clock* clock = &flow_.control.data()->clock;
    for (const Watched& formula : watched_) {
      for_each(flow_.backend, formula.points,
               ProbeFormula{formula.program.view(), formula.corner, formula.extent, clock, rule}, probed_.data());
      for_each(flow_.backend, 1,
               HeedFormula{probed_.data(), clock, rule, formula.rate_per_speed, formula.squared_rate_per_force});
    }
  }

 private:
  struct Watched {
    ProgramBuffer<Backend> program;
    int points;
    double rate_per_speed;
    double squared_rate_per_force;
    Vec3 corner{};
    Vec3 extent{};
  };

  void watch(const Formula& formula, std::optional<Face> face, double per_speed, double per_force) {
    if (!formula.varies_in_time()) return;
    constexpr int scattered_points = 128;
    Watched& watched = watched_.emplace_back(Watched{{flow_.backend, formula.instructions()},
                                                     formula.varies_in_space() ? scattered_points : 1,
                                                     per_speed,
                                                     per_force});
    for (const int d : {X, Y, Z}) {
      const Axis& axis = flow_.setup.grid.axes[d];
      const bool is_across = face && face->axis == d;
      watched.corner[d] = is_across && face->end == 1 ? axis.faces.back() : axis.faces.front();
      watched.extent[d] = is_across ? 0 : axis.length();
    }
  }

  FlowSlab<Backend, Real>& flow_;
  std::vector<Watched> watched_;
  Buffer<Backend, ProbeFormula::Totals> probed_{flow_.backend, 1};
};

}  // namespace halocline
