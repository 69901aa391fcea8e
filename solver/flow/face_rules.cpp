#include "solver/flow/face_rules.hpp"

#include "solver/flow/fluxes.hpp"

namespace halocline {

FaceRule::FaceRule(const Case& setup, Face face, int component) {
  using Heat = FaceCondition::Heat;
  const FaceCondition& condition = setup.condition(face);

  const Formula& formula = condition.values[component];
  // A flux is corrected point by point. Where that is done in every stage, it starts from a fresh sample.
  const bool is_flux = component == face.axis && setup.is_open(face);
  if (formula.varies_in_space() || is_flux) values = Values::fixed;
  if (formula.varies_in_time() || (is_flux && has_changing_given_fluxes(setup))) values = Values::timed;
  if (condition.carries_out(component)) values = Values::carried;
  if (component == face.axis) return;

  const bool is_heat = component == Temperature;
  const double conductance = setup.fluid.diffusivity.value_or(0) / setup.grid.axes[face.axis].end_width(face.end);
  const bool is_given = is_heat ? condition.heat == Heat::temperature : condition.flow == FaceCondition::Flow::given;
  if (is_given || values == Values::carried) {
    mirror = -1;
    scale = 2;
  } else if (is_heat && condition.heat == Heat::convection) {
    // conductance (ghost - inner) = h (ambient - (ghost + inner) / 2)
    scale = condition.transfer / (conductance + condition.transfer / 2);
    mirror = 1 - scale;
  } else {
    mirror = 1;
    scale = formula.is_zero() ? 0 : 1 / conductance;
  }
}

Elliptic diffusion_problem(const Case& setup, int component) {
  Elliptic problem{setup.time.implicit == Implicit::all ? Elliptic::helmholtz : Elliptic::helmholtz_in_z, {}};
  for (const Face face : setup.grid.faces()) {
    problem.conditions[face.axis].on_faces = face.axis == component;
    problem.conditions[face.axis].mirror[face.end] = FaceRule(setup, face, component).mirror;
  }
  return problem;
}

}  // namespace halocline
