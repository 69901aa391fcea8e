// Gives a model its first state.
#pragma once

#include "comm/world.hpp"
#include "solver/run/model.hpp"
#include "solver/run/resume.hpp"

namespace halocline {

/// Throws BadInput unless `initial.from`, where it is given, is a checkpoint that this case can start from.
void require_initial_checkpoint(const Case& setup);

/// From the origin's checkpoint, whose scalars it returns, or else from the case's initial condition. Collective.
std::map<std::string, double> load_origin(const World& world, const Origin& origin, const Case& setup, Model& model);

}  // namespace halocline
