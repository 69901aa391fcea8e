#pragma once

#include "solver/case/formula.hpp"

namespace halocline {

/// Turns the bytecode of a parser that has been evaluated into a Program's. `variables` is the array in which its
/// variables lie. Throws BadFormula.
std::vector<Instruction> translate_bytecode(const mu::Parser& parser, const double* variables);

}  // namespace halocline
