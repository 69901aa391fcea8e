// Most of the work in a formula, such as sin(x - t), varies along one axis, and need not be done at every point.
#pragma once

#include <vector>

#include "kernels/program.hpp"

namespace halocline {

struct Separation {
  struct Part {
    std::vector<Instruction> instructions;
    int axis;
  };

  /// The largest parts of the formula that use one coordinate at most.
  std::vector<Part> parts;
  /// The rest, whose variables are the parts.
  std::vector<Instruction> of_parts;
};

Separation separate(const std::vector<Instruction>& formula);

}  // namespace halocline
