#pragma once

#include "kernels/lookahead_ops.hpp"
#include "solver/grid/timed_formula.hpp"

namespace halocline {

/// Keeps an adaptive step short enough for the formulas in time, of which the fields give no warning.
/// Every rank probes the same points, so nothing travels.
template <class Backend>
class Lookahead {
 public:
  /// `clock` is in the back end's memory.
  Lookahead(Backend& backend, const Grid& grid, Clock* clock) : backend_(backend), grid_(grid), clock_(clock) {}

  /// On a face, or else in the box. The last two are those of HeedFormula.
  void watch(const Formula& formula, std::optional<Face> face, double per_speed = 0, double per_force = 0) {
    if (!formula.varies_in_time()) return;
    constexpr int scattered_points = 128;
    Watched& watched = watched_.emplace_back(Watched{
        {backend_, formula.instructions()}, formula.varies_in_space() ? scattered_points : 1, per_speed, per_force});
    for (const int d : {X, Y, Z}) {
      const Axis& axis = grid_.axes[d];
      const bool is_across = face && face->axis == d;
      watched.corner[d] = is_across && face->end == 1 ? axis.faces.back() : axis.faces.front();
      watched.extent[d] = is_across ? 0 : axis.length();
    }
  }

  void limit_step(const StepRule& rule) const {
    if (rule.fixed_dt > 0) return;
    for (const Watched& formula : watched_) {
      for_each(backend_, formula.points,
               ProbeFormula{formula.program.view(), formula.corner, formula.extent, clock_, rule}, probed_.data());
      for_each(backend_, 1,
               HeedFormula{probed_.data(), clock_, rule, formula.rate_per_speed, formula.squared_rate_per_force});
    }
  }

  /// One look can shorten the step about tenfold, and a first guess knows nothing of the formulas.
  void limit_first_step(const StepRule& rule) const {
    for (int look = 0; look < 8; ++look) limit_step(rule);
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

  Backend& backend_;
  const Grid& grid_;
  Clock* clock_;
  std::vector<Watched> watched_;
  Buffer<Backend, ProbeFormula::Totals> probed_{backend_, 1};
};

}  // namespace halocline
