// What a flow takes from its case before the first step.
#pragma once

#include "kernels/flow/stage.hpp"
#include "solver/case/case.hpp"

namespace halocline {

/// The viscosity, or the diffusivity of the temperature.
double coefficient_of(const Case& setup, int component);
double buoyancy_of(const Case& setup);

template <class Real>
Physics<Real> physics_of(const Case& setup, Implicit implicit);

// The rate of a fluid at rest says nothing of the speeds that boundaries and forces are about to give it. These two say
// what a unit of each adds.
double rate_per_speed(const Grid& grid, int component, std::optional<Face> face = std::nullopt);
double squared_rate_per_force(const Grid& grid, int component);

/// The speed at which an outlet must carry its values out, to settle as fast as a creeping flow beside it.
double viscous_speed(const Case& setup, Face outlet);

/// `driven_rate` is that of the boundary values and forces that do not depend on time.
StepRule step_rule(const Case& setup, Implicit implicit, double driven_rate);

}  // namespace halocline
