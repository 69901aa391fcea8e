#include <gmock/gmock.h>

#include "solver/grid/sampling.hpp"
#include "solver/grid/timed_formula.hpp"
#include "tests/support/device_test.hpp"

namespace halocline {
namespace {

class ProgramTest : public DeviceTest {};
ON_EACH_DEVICE(ProgramTest);

Formula formula_of(const std::string& text) { return {text, {{"k", 3}}, {"x", "y", "z", "t"}}; }

TEST_P(ProgramTest, EveryOperatorAndFunctionEqualsTheParsers) {
  std::vector<std::string> texts{"k",
                                 "-t^2 + +x^3 - y^4/z",
                                 "2*t*k + 1 - (3 - x)",
                                 "(x + t)^2 + (x + t)^2.5 + 2^-t",
                                 "t < x ? y : t >= 2*x ? z : -1",
                                 "x*y + (y*z - x*z*(t*x > y ? x + y : z/(y - z*x + 2)))",
                                 "1 + (t > x ? sqrt(t - x) : 2)*3",
                                 "(t <= x) + 2*(z == 0.25) + 4*(y != t) + 8*(t > x && y > z) + 16*(t > x || y > z)",
                                 "min(x, t) + max(y, z, t)*sum(t) + sum(x, y, t) - avg(x, 2, t)",
                                 "atan2(y, t - x) + rint(4*x - t) + sign(t - x) + abs(t - x) + acosh(1 + t + x)"};
  for (const char* name : {"sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "atanh", "log",
                           "ln", "log2", "log10", "exp", "sqrt"}) {
    texts.push_back(std::string(name) + "(x*t)");
    texts.push_back(std::string(name) + "(y*z*t)");
  }
  const Axis axis{{0, 0.2, 0.3, 0.9, 1}};
  const Grid grid{{axis, axis, axis}};
  const Points points(grid, Temperature);
  on_device([&]<class Backend>(Link<Backend>& link) {
    const Buffer<Backend, double> time(link.backend(), std::vector{0.55});
    const Buffer<Backend, double> out(link.backend(), 32);
    for (const std::string& text : texts) {
      const Formula formula = formula_of(text);
      std::vector<double> expected(32);
      Formula::Evaluator parser(formula);
      for (int n = 0; n < 32; ++n) expected[n] = parser(points.place(1, n, 0.55));
      TimedFormula<Backend>(link.backend(), formula, points, {1, 3}).sample(time.data(), out.data());
      EXPECT_LT(max_difference(download(link.backend(), out.data(), 32), expected), 1e-13) << text;
    }
  });
}

TEST(Program, LeavesOnlyWhatMixesAxesToEveryPoint) {
  const Separation separation = separate(formula_of("sin(x - t)*cos(2*z)*exp(-t) + y").instructions());
  const auto code = [](Code wanted) { return testing::Field(&Instruction::code, wanted); };
  const auto part = code(Code::variable);
  const auto times = code(Code::multiply);
  EXPECT_THAT(separation.of_parts, testing::ElementsAre(part, part, times, part, times, part, code(Code::add)));
  EXPECT_EQ(separate(formula_of("sin(z)*cos(z + t)").instructions()).of_parts.size(), 1);
}

TEST(Program, RefusesAFormulaDeeperThanItsStack) {
  std::string text = "t";
  for (int n = 0; n < Program::max_depth; ++n) text.insert(0, "sin(t) + t*(").append(")");
  EXPECT_THAT([&] { formula_of(text).instructions(); }, testing::ThrowsMessage<BadFormula>(testing::HasSubstr("nest")));
}

TEST(Sampling, TakesAFormulaOfAnyDepthAndLeavesZeroOnTheWall) {
  Axis axis{{0, 1, 2}};
  axis.periodic = false;
  const Grid grid{{axis, axis, axis}};
  const std::array<std::vector<double>, 3> expected{{{66, 0, 76, 0}, {70.5, 71.5, 0, 0}, {0, 0, 0, 0}}};
  for (const int depth : {0, Program::max_depth}) {
    std::string text = "x + 10*y + 40*z";
    for (int n = 0; n < depth; ++n) text.insert(0, "0*sin(x) + (").append(")");
    const Formula formula = formula_of(text);
    for (const int c : {X, Y, Z}) {
      std::vector<double> values(4);
      sample(formula, grid, Points(grid, c))({1, 2}, values);
      EXPECT_EQ(values, expected[c]) << depth << ", component " << c;
    }
  }
}

}  // namespace
}  // namespace halocline
