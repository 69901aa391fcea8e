// How outlets share the flux that must leave.
#pragma once

#include "kernels/flow/balance_ops.hpp"
#include "solver/case/case.hpp"

namespace halocline {

/// For PressureMoments.
std::vector<double> moment_weights(const Grid& grid, Face face);

OutletResponse outlet_response(const Case& setup);

}  // namespace halocline
