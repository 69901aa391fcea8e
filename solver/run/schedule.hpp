// When output is due, and how many steps can be queued before the host must look. Neither ever changes a step.
#pragma once

#include "solver/case/case.hpp"

namespace halocline {

/// Whether a cadence in steps or time came due between two looks at the clock.
bool came_due(const Cadence& cadence, const Clock& before, const Clock& now);

/// The most steps that surely do not go past the end, or past a step with output. At least one.
int steps_until_next_look(const Case& setup, const Clock& clock);

}  // namespace halocline
