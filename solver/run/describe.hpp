// What the commands tell the user about a case and a machine.
#pragma once

#include "comm/placement.hpp"
#include "solver/io/checkpoint.hpp"
#include "solver/io/summary.hpp"
#include "solver/run/memory_plan.hpp"

namespace halocline {

std::string describe_bytes(double bytes);

/// Grid, faces, methods, slabs and memory, on several lines.
std::string describe_case(const Case& setup, int ranks, const MemoryPlan& memory);

std::string describe_checkpoint(const Checkpoint& checkpoint);

/// Of a run that finished or stopped.
std::string describe_end(const Case& setup, const Summary& summary, const Path& folder);

/// The device in one line.
std::string describe_device(const World& world, const Placement& placement);

/// One line for each rank. Collective.
std::string describe_ranks(const World& world, const Placement& placement);

}  // namespace halocline
