// The balance of what enters and leaves the box, as far as the case alone decides it.
#pragma once

#include "solver/case/case.hpp"

namespace halocline {

/// Whether there is no outlet, and the velocity through some face depends on time.
bool has_changing_given_fluxes(const Case& setup);

/// The net flux that is still an error of sampling: relative * (the sum of all magnitudes) + absolute.
struct FluxTolerance {
  double relative = 0;
  double absolute = 0;
};

/// Throws BadInput if, with no outlet, the given fluxes do not balance at the start or at a few later times.
FluxTolerance require_exit(const Case& setup);

/// The message for a net flux out of a box with no outlet.
std::string describe_leak(const Case& setup, double net_flux, double time);

}  // namespace halocline
