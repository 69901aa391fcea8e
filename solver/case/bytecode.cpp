#include "solver/case/bytecode.hpp"

#include <fmt/format.h>
#include <muParser.h>

#include <algorithm>

namespace halocline {
namespace {

using Instructions = std::vector<Instruction>;

const std::map<mu::ECmdCode, Code> operators{
    {mu::cmADD, Code::add},     {mu::cmSUB, Code::subtract}, {mu::cmMUL, Code::multiply}, {mu::cmDIV, Code::divide},
    {mu::cmPOW, Code::power},   {mu::cmLT, Code::less},      {mu::cmLE, Code::at_most},   {mu::cmGT, Code::greater},
    {mu::cmGE, Code::at_least}, {mu::cmEQ, Code::equal},     {mu::cmNEQ, Code::unequal},  {mu::cmLAND, Code::both},
    {mu::cmLOR, Code::either},  {mu::cmENDIF, Code::select}};

const std::map<std::string, Code> functions{
    {"sum", Code::add},    {"avg", Code::add},   {"min", Code::min},   {"max", Code::max},     {"atan2", Code::atan2},
    {"abs", Code::abs},    {"sign", Code::sign}, {"rint", Code::rint}, {"sqrt", Code::sqrt},   {"exp", Code::exp},
    {"log", Code::log},    {"ln", Code::log},    {"log2", Code::log2}, {"log10", Code::log10}, {"sin", Code::sin},
    {"cos", Code::cos},    {"tan", Code::tan},   {"asin", Code::asin}, {"acos", Code::acos},   {"atan", Code::atan},
    {"sinh", Code::sinh},  {"cosh", Code::cosh}, {"tanh", Code::tanh}, {"asinh", Code::asinh}, {"acosh", Code::acosh},
    {"atanh", Code::atanh}};

Instruction constant(double value) { return {Code::constant, 0, value}; }

Instructions translate_call(const mu::Parser& parser, const mu::SToken& token) {
  const auto called = std::ranges::find_if(parser.GetFunDef(), [&](const auto& function) {
    return function.second.GetAddr() == reinterpret_cast<void*>(token.Fun.cb._pRawFun);
  });
  // The two signs are calls too, and have no name.
  if (called == parser.GetFunDef().end()) {
    return token.Fun.cb.call_fun<1>(1.0) < 0 ? Instructions{{Code::negate}} : Instructions{};
  }
  const std::string& name = called->first;
  if (!functions.contains(name)) throw BadFormula(fmt::format("{} cannot be used together with t", name));
  // A negative count marks a function that takes any number.
  const int arguments = std::abs(token.Fun.argc);
  Instructions code(token.Fun.argc < 0 ? arguments - 1 : 1, {functions.at(name)});
  if (name == "avg") code.insert(code.end(), {constant(arguments), {Code::divide}});
  return code;
}

Instructions translate(const mu::Parser& parser, const mu::SToken& token, const double* variables) {
  const auto variable = [&] { return Instruction{Code::variable, static_cast<int>(token.Val.ptr - variables)}; };
  const Instruction times{Code::multiply};
  switch (token.Cmd) {
    case mu::cmIF:
    case mu::cmELSE:
      return {};  // both branches run, and the end selects
    case mu::cmVAL:
      return {constant(token.Val.data2)};
    case mu::cmVAR:
      return {variable()};
    case mu::cmVARPOW2:
      return {variable(), variable(), times};
    case mu::cmVARPOW3:
      return {variable(), variable(), times, variable(), times};
    case mu::cmVARPOW4:
      return {variable(), variable(), times, variable(), times, variable(), times};
    case mu::cmVARMUL:
      return {variable(), constant(token.Val.data), times, constant(token.Val.data2), {Code::add}};
    case mu::cmFUNC:
      return translate_call(parser, token);
    default:
      return {{operators.at(token.Cmd)}};
  }
}

}  // namespace

std::vector<Instruction> translate_bytecode(const mu::Parser& parser, const double* variables) {
  Instructions program;
  int depth = 0;
  for (const mu::SToken* token = parser.GetByteCode().GetBase(); token->Cmd != mu::cmEND; ++token) {
    for (const Instruction& instruction : translate(parser, *token, variables)) {
      program.push_back(instruction);
      depth += 1 - instruction.operands();
      if (depth > Program::max_depth) {
        throw BadFormula(
            fmt::format("a formula in t may keep {} values waiting at most; nest it less", Program::max_depth));
      }
    }
  }
  return program;
}

}  // namespace halocline
