#include "solver/grid/ghost_rule.hpp"

namespace halocline {

GhostRule heat_rule(const Case& setup, Face face, double conductivity) {
  const FaceCondition& condition = setup.condition(face);
  const double conductance = conductivity / setup.grid.axes[face.axis].end_width(face.end);
  if (condition.heat == FaceCondition::Heat::temperature) return GhostRule::held();
  if (condition.heat != FaceCondition::Heat::convection) {
    return {1, condition.values[Temperature].is_zero() ? 0 : 1 / conductance};
  }
  // conductance (ghost - inner) = h (ambient - (ghost + inner) / 2)
  const double scale = condition.transfer.value() / (conductance + condition.transfer.value() / 2);
  return {1 - scale, scale};
}

}  // namespace halocline
