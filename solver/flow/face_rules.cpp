#include "solver/flow/face_rules.hpp"

#include "solver/flow/fluxes.hpp"

namespace halocline {

FaceRule::FaceRule(const Case& setup, Face face, int component) {
  const FaceCondition& condition = setup.condition(face);

  const Formula& formula = condition.values[component];
  // A flux is corrected point by point. Where that is done in every stage, it starts from a fresh sample.
  const bool is_flux = component == face.axis && setup.is_open(face);
  if (formula.varies_in_space() || is_flux) values = Values::fixed;
  if (formula.varies_in_time() || (is_flux && has_changing_given_fluxes(setup))) values = Values::timed;
  if (condition.carries_out(component)) values = Values::carried;
  if (component == face.axis) return;

  const bool is_heat = component == Temperature;
  const bool is_held = values == Values::carried || (!is_heat && condition.flow == FaceCondition::Flow::given);
  ghost = is_held   ? GhostRule::held()
          : is_heat ? heat_rule(setup, face, setup.fluid.diffusivity.value_or(0))
                    : GhostRule{};
}

Elliptic diffusion_problem(const Case& setup, int component) {
  Elliptic problem{setup.time.implicit == Implicit::all ? Elliptic::helmholtz : Elliptic::helmholtz_in_z, {}};
  for (const Face face : setup.grid.faces()) {
    problem.conditions[face.axis].on_faces = face.axis == component;
    problem.conditions[face.axis].mirror[face.end] = FaceRule(setup, face, component).ghost.mirror;
  }
  return problem;
}

}  // namespace halocline
