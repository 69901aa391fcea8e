#pragma once

#include <fmt/format.h>

#include "comm/world.hpp"
#include "kernels/heat/conductor.hpp"
#include "solver/grid/timed_formula.hpp"
#include "solver/heat/method.hpp"

namespace halocline {

/// The values behind the walls of a Conductor.
template <class Backend>
class SolidWalls {
 public:
  /// Collective.
  SolidWalls(Backend& backend, const World& world, const Case& setup, const Slab& slab)
      : backend_(backend), case_(setup), slab_(slab) {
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

  /// `time` is in the back end's memory.
  void sample_formulas(const double* time) const {
    for (const auto& [formula, out] : timed_) formula.sample(time, out);
  }

 private:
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
    const Range planes = formula.varies_in_space() ? table_layout(case_.grid, slab_, face).planes : Range{0, 1};
    if (!formula.varies_in_space()) points.collapse();
    std::vector<double> values(Index{planes.size()} * points.count(X) * points.count(Y));
    sample(formula, case_.grid, points)(planes, values);
    std::ranges::transform(values, values.begin(), convert);
    double* const table = tables_.emplace_back(backend_, values).data();
    if (formula.varies_in_time()) timed_.emplace_back(TimedFormula<Backend>(backend_, formula, points, planes), table);
    return {table, formula.varies_in_space() ? 1 : 0};
  }

  Backend& backend_;
  const Case& case_;
  Slab slab_;
  std::array<Wall, face_count> walls_{};
  std::vector<Buffer<Backend, double>> tables_;
  std::vector<std::pair<TimedFormula<Backend>, double*>> timed_;  // with where each goes
};

}  // namespace halocline
