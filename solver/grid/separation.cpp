#include "solver/grid/separation.hpp"

#include <bit>
#include <span>

namespace halocline {
namespace {

struct Term {
  std::vector<Instruction> instructions;
  unsigned axes = 0;  // a bit for each coordinate that it uses

  bool is_mixed() const { return std::popcount(axes) > 1; }
};

}  // namespace

Separation separate(const std::vector<Instruction>& formula) {
  Separation separation;
  const auto in_parts = [&](const Term& term) {
    if (term.is_mixed()) return term.instructions;
    const auto number = static_cast<int>(separation.parts.size());
    separation.parts.push_back({term.instructions, term.axes == 0 ? X : std::countr_zero(term.axes)});
    return std::vector<Instruction>{{Code::variable, number}};
  };

  std::vector<Term> stack;
  for (const Instruction& instruction : formula) {
    const auto operands = std::span(stack).last(instruction.operands());
    Term term;
    if (instruction.code == Code::variable && instruction.variable <= Z) term.axes = 1U << instruction.variable;
    for (const Term& operand : operands) term.axes |= operand.axes;
    for (const Term& operand : operands) {
      term.instructions.append_range(term.is_mixed() ? in_parts(operand) : operand.instructions);
    }
    term.instructions.push_back(instruction);
    stack.resize(stack.size() - operands.size());
    stack.push_back(std::move(term));
  }
  separation.of_parts = in_parts(stack.back());
  return separation;
}

}  // namespace halocline
