// A formula as code for a stack machine, so that a GPU can evaluate it at a time that only the GPU knows.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "kernels/portable.hpp"

namespace halocline {

// clang-format off
enum class Code {
  constant, variable, select,
  // With two operands:
  add, subtract, multiply, divide, power, atan2, min, max, less, at_most, greater, at_least, equal, unequal, both, either,
  // With one:
  negate, abs, sign, rint, sqrt, exp, log, log2, log10, sin, cos, tan, asin, acos, atan, sinh, cosh, tanh, asinh, acosh,
  atanh
};
// clang-format on

struct Instruction {
  Code code;
  int variable = 0;
  double constant = 0;

  /// How many values it takes from the stack. It leaves one.
  HALOCLINE_HD int operands() const {
    if (code <= Code::select) return code == Code::select ? 3 : 0;
    return code < Code::negate ? 2 : 1;
  }
};

/// The values at several points, which go through a program side by side and share the cost of decoding it.
template <int Width>
using Lanes = std::array<double, Width>;

struct Program {
  /// A deeper stack would have a GPU reserve more memory for every thread.
  static constexpr int max_depth = 48;

  const Instruction* instructions = nullptr;
  int size = 0;

  /// variable(number) gives a variable's lanes.
  template <int Width, class Variable>
  HALOCLINE_HD Lanes<Width> run(Variable variable) const {
    // The top of the stack stays in registers: on a GPU each store to the rest costs as much as one to a field.
    Lanes<Width> top{};
    Lanes<Width> second{};
    std::array<Lanes<Width>, max_depth> rest;
    int in_rest = -2;
    for (const Instruction& next : std::span(instructions, size)) {
      const int operands = next.operands();
      if (operands == 0) {
        if (in_rest >= 0) rest[in_rest] = second;
        second = top;
      }
      execute<Width>(next, variable, rest[std::max(in_rest - 1, 0)], second, top);
      in_rest += 1 - operands;
      if (operands > 1 && in_rest >= 0) second = rest[in_rest];
    }
    return top;
  }

  /// At one point, from x, y, z and t.
  HALOCLINE_HD double operator()(const std::array<double, 4>& at) const {
    return run<1>([&](int number) { return Lanes<1>{at[number]}; })[0];
  }

 private:
  /// The last operand is `top`, which takes the result.
  template <int Width, class Variable>
  HALOCLINE_HD static void execute(const Instruction instruction, Variable variable, const Lanes<Width>& third,
                                   const Lanes<Width>& second, Lanes<Width>& top) {
    const auto each = [&](auto of_lane) {
      for (int n = 0; n < Width; ++n) top[n] = of_lane(n);
    };
    const auto binary = [&](auto f) { each([&](int n) { return f(second[n], top[n]); }); };
    const auto unary = [&](auto f) { each([&](int n) { return f(top[n]); }); };
    // clang-format off
    switch (instruction.code) {
      case Code::constant: return each([&](int /*n*/) { return instruction.constant; });
      case Code::variable: top = variable(instruction.variable); return;
      case Code::select: return each([&](int n) { return third[n] != 0 ? second[n] : top[n]; });
      case Code::add: return binary([](double a, double b) { return a + b; });
      case Code::subtract: return binary([](double a, double b) { return a - b; });
      case Code::multiply: return binary([](double a, double b) { return a * b; });
      case Code::divide: return binary([](double a, double b) { return a / b; });
      case Code::power: return binary([](double a, double b) { return b == 2 ? a * a : std::pow(a, b); });
      case Code::atan2: return binary([](double a, double b) { return std::atan2(a, b); });
      case Code::min: return binary([](double a, double b) { return b < a ? b : a; });
      case Code::max: return binary([](double a, double b) { return b > a ? b : a; });
      case Code::less: return binary([](double a, double b) { return a < b; });
      case Code::at_most: return binary([](double a, double b) { return a <= b; });
      case Code::greater: return binary([](double a, double b) { return a > b; });
      case Code::at_least: return binary([](double a, double b) { return a >= b; });
      case Code::equal: return binary([](double a, double b) { return a == b; });
      case Code::unequal: return binary([](double a, double b) { return a != b; });
      case Code::both: return binary([](double a, double b) { return a != 0 && b != 0; });
      case Code::either: return binary([](double a, double b) { return a != 0 || b != 0; });
      case Code::negate: return unary([](double a) { return -a; });
      case Code::abs: return unary([](double a) { return std::abs(a); });
      case Code::sign: return unary([](double a) { return (a > 0) - (a < 0); });
      case Code::rint: return unary([](double a) { return std::floor(a + 0.5); });
      case Code::sqrt: return unary([](double a) { return std::sqrt(a); });
      case Code::exp: return unary([](double a) { return std::exp(a); });
      case Code::log: return unary([](double a) { return std::log(a); });
      case Code::log2: return unary([](double a) { return std::log2(a); });
      case Code::log10: return unary([](double a) { return std::log10(a); });
      case Code::sin: return unary([](double a) { return std::sin(a); });
      case Code::cos: return unary([](double a) { return std::cos(a); });
      case Code::tan: return unary([](double a) { return std::tan(a); });
      case Code::asin: return unary([](double a) { return std::asin(a); });
      case Code::acos: return unary([](double a) { return std::acos(a); });
      case Code::atan: return unary([](double a) { return std::atan(a); });
      case Code::sinh: return unary([](double a) { return std::sinh(a); });
      case Code::cosh: return unary([](double a) { return std::cosh(a); });
      case Code::tanh: return unary([](double a) { return std::tanh(a); });
      case Code::asinh: return unary([](double a) { return std::asinh(a); });
      case Code::acosh: return unary([](double a) { return std::acosh(a); });
      case Code::atanh: return unary([](double a) { return std::atanh(a); });
    }
    // clang-format on
  }
};

}  // namespace halocline
