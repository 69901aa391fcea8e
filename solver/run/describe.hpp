// What the commands tell the user about a case and a machine.
#pragma once

#include "comm/placement.hpp"
#include "solver/case/case.hpp"

namespace halocline {

std::string describe_bytes(double bytes);

/// Grid, faces, methods, slabs and memory, on several lines.
std::string describe_case(const Case& setup, int ranks);

/// The device in one line.
std::string describe_device(const World& world, const Placement& placement);

/// One line for each rank. Collective.
std::string describe_ranks(const World& world, const Placement& placement);

}  // namespace halocline
