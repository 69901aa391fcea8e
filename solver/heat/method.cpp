#include "solver/heat/method.hpp"

#include <fmt/format.h>

#include <cmath>

#include "comm/errors.hpp"
#include "kernels/heat/conductor.hpp"
#include "kernels/heat/uniform_steps.hpp"
#include "solver/elliptic/laplacian.hpp"

namespace halocline {
namespace {

bool varies(const Formula& formula) { return !formula.is_constant(); }

bool is_same_everywhere(const Solid& solid, Formula Phase::* property) {
  const double first = (solid.phases.front().*property).value();
  return !solid.any(property, [&](const Formula& other) { return varies(other) || other.value() != first; });
}

template <class Test>
bool any_face(const Case& setup, Test test) {
  return std::ranges::any_of(setup.grid.faces(), [&](Face face) { return test(setup.condition(face)); });
}

bool has_varying_walls(const Case& setup) {
  return any_face(setup, [](const FaceCondition& face) { return varies(face.values[Temperature]); });
}

/// Of a unit diffusivity, were every wall held at a temperature.
double most_stiffness(const Grid& grid) {
  double sum = 0;
  for (const Axis& axis : grid.axes) {
    double most = 0;
    for (int i = 0; i < axis.cells() && !axis.is_flat(); ++i) {
      most = std::max(most, neighbour_weight(axis, false, i, 0) + neighbour_weight(axis, false, i, 1));
    }
    sum += most;
  }
  return sum;
}

}  // namespace

std::optional<double> uniform_conductivity(const Case& setup) {
  const Solid& solid = *setup.solid;
  const double conductivity = solid.phases.front().conductivity.value();
  const bool is_separable = is_same_everywhere(solid, &Phase::conductivity) && conductivity > 0 &&
                            (setup.time.is_absent || is_same_everywhere(solid, &Phase::heat_capacity)) &&
                            !any_face(setup, [](const FaceCondition& face) { return varies(face.transfer); });
  return is_separable ? std::optional(conductivity) : std::nullopt;
}

bool takes_steps_in_passes(const Case& setup) {
  const Solid& solid = *setup.solid;
  return !setup.time.is_absent && uniform_conductivity(setup) &&
         !(solid.any(&Phase::source, &Formula::varies_in_space) && solid.any(&Phase::source, &Formula::varies_in_time));
}

bool has_constant_steps(const Case& setup) {
  return setup.grid.is_uniform() && is_same_everywhere(*setup.solid, &Phase::source) && !has_varying_walls(setup);
}

bool has_paired_phases(const Case& setup) {
  return setup.grid.is_uniform() && !setup.solid->any(&Phase::conductivity, varies) &&
         (setup.time.is_absent || !setup.solid->any(&Phase::heat_capacity, varies)) &&
         setup.solid->phases.size() <= Conductor::max_paired_phases;
}

bool is_stable(double dt, double rate) { return dt * rate <= 1 + 1e-12; }

bool may_step_implicitly(const Case& setup) {
  const Solid& solid = *setup.solid;
  if (!setup.time.dt) return false;
  if (setup.time.implicit != Implicit::none) return true;
  if (solid.any(&Phase::conductivity, varies) || solid.any(&Phase::heat_capacity, varies)) return true;
  // Beside a better conductor, a cell's face conducts up to twice what it would beside its like.
  const double contrast = is_same_everywhere(solid, &Phase::conductivity) ? 1 : setup.grid.is_uniform() ? 2 : INFINITY;
  const double stiffness = contrast * most_stiffness(setup.grid);
  return std::ranges::any_of(solid.phases, [&](const Phase& phase) {
    return !is_stable(*setup.time.dt, stiffness * phase.conductivity.value() / phase.heat_capacity.value());
  });
}

bool keeps_single(const Case& setup) { return setup.is_single && !setup.time.is_absent && !may_step_implicitly(setup); }

bool holds_level(const Case& setup, Face face) {
  const FaceCondition& condition = setup.condition(face);
  return condition.heat == FaceCondition::Heat::temperature ||
         (condition.heat == FaceCondition::Heat::convection && !condition.transfer.is_zero());
}

bool floats(const Case& setup) {
  return std::ranges::none_of(setup.grid.faces(), [&](Face face) { return holds_level(setup, face); });
}

bool is_exposed(const Case& setup, Face face) {
  const FaceCondition& condition = setup.condition(face);
  return holds_level(setup, face) ||
         (condition.heat == FaceCondition::Heat::flux && !condition.values[Temperature].is_zero());
}

std::optional<int> driven_axis(const Case& setup) {
  std::vector<Face> faces = setup.grid.faces();
  std::erase_if(faces, [&](Face face) { return !is_exposed(setup, face); });
  if (!setup.time.is_absent || faces.size() != 2 || faces[0].axis != faces[1].axis || has_varying_walls(setup) ||
      setup.solid->any(&Phase::source, std::not_fn(&Formula::is_zero))) {
    return std::nullopt;
  }
  const auto value = [&](int end) { return setup.condition(faces[end]).values[Temperature].value(); };
  const bool is_level = holds_level(setup, faces[0]) && holds_level(setup, faces[1]) && value(0) == value(1);
  return is_level ? std::nullopt : std::optional(faces[0].axis);
}

void require_balance(const Case& setup, double net, double part) {
  double allowed = 1e-10;
  if (setup.solid->any(&Phase::source, varies) || has_varying_walls(setup)) {
    // Formulas that balance do so only to second order once they are sampled.
    for (const Axis& axis : setup.grid.axes) {
      for (int i = 0; i < axis.cells() && axis.cells() > 1; ++i) {
        allowed = std::max(allowed, std::min(std::pow(2 * axis.width(i) / axis.length(), 2), 0.02));
      }
    }
  }
  if (part <= allowed) return;
  throw BadInput(fmt::format(
      "the case has no steady state: where no face fixes the temperature, sources and heat fluxes must balance, and "
      "their imbalance is {:.6g}, or {:.3g}% of all that enters and leaves. Give a face a temperature or convection{}",
      std::abs(net), 100 * part,
      uniform_conductivity(setup) ? "" : ", and no source or flux to a part that insulators enclose"));
}

std::string describe_method(const Case& setup, bool is_implicit) {
  const char* solver = uniform_conductivity(setup) ? "the direct solver" : "conjugate gradients with multigrid";
  if (setup.time.is_absent) return fmt::format("steady, by {}, to a tolerance of {:g}", solver, setup.solid->tolerance);
  if (is_implicit) return fmt::format("implicit, of second order and L-stable, by {}", solver);
  return takes_steps_in_passes(setup) ? fmt::format("explicit, up to {} steps in a pass", max_steps_per_pass)
                                      : "explicit";
}

}  // namespace halocline
