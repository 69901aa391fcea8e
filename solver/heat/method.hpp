// What a heat case asks of the solver, from the case alone.
#pragma once

#include "solver/case/case.hpp"

namespace halocline {

/// The one conductivity of a solid that the direct solver can take: every property that matters is the same
/// everywhere, and every h along its face.
std::optional<double> uniform_conductivity(const Case& setup);

/// Whether explicit steps go several to a pass. They do in a uniform solid, unless a field of sources changes in time:
/// to sample that is a pass in itself, and each step would need its own copy.
bool takes_steps_in_passes(const Case& setup);
/// Whether the grid is uniform, and the source and the walls are constants.
bool has_constant_steps(const Case& setup);

/// Whether the conductances come from a table of the pairs of phases, and not from a field.
bool has_paired_phases(const Case& setup);

bool is_stable(double dt, double rate);
/// False where the steps are surely explicit. Else the stiffness that a run measures decides.
bool may_step_implicitly(const Case& setup);

/// Whether the temperature is surely single, which only explicit steps allow.
bool keeps_single(const Case& setup);

/// Whether heat may pass through the face.
bool is_exposed(const Case& setup, Face face);
/// Whether the face ties the solid to a temperature.
bool holds_level(const Case& setup, Face face);
/// Whether none does.
bool floats(const Case& setup);

/// The axis whose two faces alone drive a steady case, which then has an effective conductivity.
std::optional<int> driven_axis(const Case& setup);

/// Throws BadInput unless the `net` heat that a body with no fixed level gains, which is `part` of all that enters and
/// leaves it, can be put down to sampling.
void require_balance(const Case& setup, double net, double part);

std::string describe_method(const Case& setup, bool is_implicit);

}  // namespace halocline
