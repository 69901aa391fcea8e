#pragma once

#include <fmt/format.h>

#include "comm/world.hpp"
#include "kernels/heat/conductor.hpp"
#include "solver/grid/sampling.hpp"
#include "solver/grid/timed_formula.hpp"
#include "solver/heat/method.hpp"

namespace halocline {

/// The values behind the walls of a Conductor.
template <class Backend>
class SolidWalls {
 public:
  /// Collective. A pass of several steps reads past the slab, and needs the values of each step.
  SolidWalls(Backend& backend, const World& world, const Case& setup, const Slab& slab, int steps_per_pass)
      : backend_(backend), case_(setup), slab_(slab), steps_(steps_per_pass) {
    world.agree([&] {
      for (const Face face : setup.grid.faces()) {
        if (is_exposed(setup, face)) walls_[face.index()] = make_wall(face);
      }
    });
  }

  void describe(Conductor& body) const {
    body.walls = walls_;
    body.has_varying_walls =
        std::ranges::any_of(walls_, [](const Wall& wall) { return wall.value.stride + wall.resistance.stride > 0; });
  }

  /// For step `s` of a pass. `time` is in the back end's memory.
  void sample_formulas(const double* time, int s = 0) const {
    for (const Timed& timed : timed_) timed.formula.sample(time, timed.table + Index{s} * step_stride(timed.face));
  }

  /// From the values of one step to those of the next.
  int step_stride(Face face) const { return step_strides_[face.index()]; }

 private:
  struct Timed {
    TimedFormula<Backend> formula;
    Face face;
    double* table;
  };

  Wall make_wall(Face face) {
    const FaceCondition& condition = case_.condition(face);
    const auto resistance = [&](double transfer) {
      if (condition.heat != FaceCondition::Heat::convection) return 0.0;
      if (transfer < 0) {
        throw BadInput(fmt::format("{} must be zero or more, not {:g}", condition.transfer.key, transfer));
      }
      return transfer > 0 ? 1 / transfer : insulating;
    };
    return {holds_level(case_, face) ? Wall::level : Wall::flux,
            tabulate(condition.values[Temperature], face, std::identity()),
            tabulate(condition.transfer, face, resistance)};
  }

  template <class Convert>
  WallValues tabulate(const Formula& formula, Face face, Convert convert) {
    Points points(case_.grid, Temperature, face);
    int ghosts = 0;
    if (!formula.varies_in_space()) {
      points.collapse();
    } else if (face.axis != Z) {
      ghosts = steps_;
      points.coordinates[Z] = heights_around_slab();
    } else if (table_layout(case_.grid, slab_, face).planes.size() == 0) {
      points.coordinates[Z].clear();
    }
    const Range planes{0, points.count(Z)};
    const Index row = Index{points.count(X)} * points.count(Y);
    std::vector<double> values(planes.size() * row);
    sample(formula, case_.grid, points)(planes, values);
    std::ranges::transform(values, values.begin(), convert);
    if (formula.varies_in_time()) {
      step_strides_[face.index()] = static_cast<int>(values.size());
      values.resize(steps_ * values.size());
    }
    double* const table = tables_.emplace_back(backend_, values).data();
    if (formula.varies_in_time()) timed_.push_back({{backend_, formula, points, planes}, face, table});
    return {table + ghosts * row, formula.varies_in_space() ? 1 : 0};
  }

  std::vector<double> heights_around_slab() const {
    const Axis& z = case_.grid.axes[Z];
    std::vector<double> heights;
    for (int k = slab_.planes.begin - steps_; k < slab_.planes.end + steps_; ++k) {
      heights.push_back(z.position(z.source(k), false));
    }
    return heights;
  }

  Backend& backend_;
  const Case& case_;
  Slab slab_;
  int steps_;
  std::array<Wall, face_count> walls_{};
  std::array<int, face_count> step_strides_{};
  std::vector<Buffer<Backend, double>> tables_;
  std::vector<Timed> timed_;
};

}  // namespace halocline
