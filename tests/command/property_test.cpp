// What must hold for any case, on random small ones. HALOCLINE_CASES sets how many seeds, from 1 on.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tests/support/command_test.hpp"

namespace halocline {
namespace {

class RandomCase {
 public:
  explicit RandomCase(unsigned seed) : engine_(seed) {
    const int dimensions = between(2, 3);
    for (int d = 0; d < dimensions; ++d) axes_.emplace_back(1, "xyz"[d]);
    std::vector<int> cells(dimensions);
    for (int& count : cells) count = between(1, 19);
    cells.back() = between(4, 19);
    ranks = between(2, std::min(4, cells.back() / 2));
    is_single = one_in(5);
    is_heated_ = one_in(2);
    has_outlet_ = one_in(2);

    add("precision", is_single ? "'single'" : "'double'");
    add("grid.cells", fmt::format("[{}]", fmt::join(cells, ", ")));
    add("grid.size", vector([&](int) { return real(0.5, 3); }));
    add("grid.origin", vector([&](int) { return real(-1, 1); }));
    add("fluid.viscosity", real(0.002, 0.1));
    if (one_in(2)) add("fluid.force", vector([&](int) { return formula(true); }));
    add("initial.velocity", vector([&](int) { return formula(false); }));
    add("initial.noise", real(0, 0.3));
    if (is_heated_) {
      add("fluid.diffusivity", real(0.002, 0.1));
      add("fluid.buoyancy", vector([&](int) { return real(-1, 1); }));
      add("initial.temperature", formula(false));
    }
    add("time.implicit", std::array{"'none'", "'z'", "'all'"}.at(between(0, 2)));
    if (one_in(4)) add("time.dt", "1e-3");
    add("output.history", one_in(2) ? "{ steps = 3 }" : "{ time = 0.02 }");
    for (int d = 0; d < dimensions; ++d) add_axis(d);
    split = between(0, steps - 1);
  }

  static constexpr int steps = 12;
  std::string text;
  int ranks;
  int split;
  bool is_single;

 private:
  void add_axis(int d) {
    const std::string& axis = axes_[d];
    if (!(has_outlet_ && d == outlet_axis_ % std::ssize(axes_)) && one_in(2)) {
      add("boundary." + axis, "'periodic'");
      if (one_in(2)) add("fluid.bulk_velocity." + axis, real(-1, 1));
      return;
    }
    if (one_in(2)) add("grid.stretch." + axis, one_in(2) ? real(0.3, 1.5) : "'(s + s^2)/2'");
    const int outlet_end = has_outlet_ && d == outlet_axis_ % std::ssize(axes_) ? between(0, 1) : -1;
    for (const int end : {0, 1}) {
      const std::string face = "boundary." + axis + (end == 0 ? "_min" : "_max");
      const int kind = end == outlet_end ? 3 : between(0, has_outlet_ ? 3 : 2);
      // Only a box with an outlet can take any inflow.
      const auto given = [&](int c) { return c != d || has_outlet_ ? formula(true) : "0"; };
      add(face + ".velocity",
          kind == 2 ? vector(given) : std::array{"'no-slip'", "'free-slip'", "", "'outflow'"}.at(kind));
      const int heat = is_heated_ ? between(0, 3) : 0;
      if (heat == 1) add(face + ".temperature", formula(true));
      if (heat == 2) add(face + ".heat_flux", real(-0.1, 0.1));
      if (heat == 3) add(face + ".convection", "{ h = 0.5, ambient = " + formula(true) + " }");
    }
  }

  // The standard's distributions may differ between libraries.
  int between(int least, int most) { return least + static_cast<int>(engine_() % (most - least + 1)); }
  bool one_in(int count) { return between(1, count) == 1; }
  std::string real(double least, double most) {
    return fmt::format("{:.4}", least + (most - least) * between(0, 1000) / 1000);
  }
  std::string formula(bool may_change) {
    std::string size = real(-1, 1);
    if (one_in(3)) return size;
    const std::string& axis = axes_[between(0, static_cast<int>(axes_.size()) - 1)];
    return fmt::format("'{}*cos(2*{}{})'", size, axis, may_change && one_in(2) ? " + 3*t" : "");
  }
  template <class Component>
  std::string vector(Component component) {
    std::vector<std::string> parts(axes_.size());
    for (int d = 0; std::string& part : parts) part = component(d++);
    return fmt::format("[{}]", fmt::join(parts, ", "));
  }
  void add(const std::string& key, const std::string& value) { text += key + " = " + value + "\n"; }

  std::mt19937 engine_;
  int outlet_axis_ = between(0, 5);
  std::vector<std::string> axes_;
  bool is_heated_;
  bool has_outlet_;
};

class Property : public DeviceCommandTest {};
ON_EACH_DEVICE(Property);

TEST_P(Property, RandomCasesAreFiniteFreeOfDivergenceAndTheSameHoweverTheyAreRun) {
  const char* asked = std::getenv("HALOCLINE_CASES");
  const int cases = asked != nullptr ? std::stoi(asked) : GetParam() == "gpu" ? 6 : 40;
  for (int seed = 1; seed <= cases && !HasFailure(); ++seed) {
    const RandomCase random(seed);
    SCOPED_TRACE(
        fmt::format("seed {}, {} ranks, split at step {}:\n{}", seed, random.ranks, random.split, random.text));
    write("case.toml", random.text);
    shell("rm -rf one whole out");
    const auto run_to = [&](int step, const std::string& output, int ranks) {
      return run(fmt::format("case.toml --set time.steps={} --output {}", step, output), ranks).status == 0;
    };
    ASSERT_TRUE(run_to(RandomCase::steps, "one", 1) && run_to(RandomCase::steps, "whole", random.ranks));
    const double tolerance = random.is_single ? 5e-3 : 1e-9;
    const auto columns = history("one");
    for (const auto& [name, values] : columns) {
      EXPECT_TRUE(std::ranges::all_of(values, [](double value) { return std::isfinite(value); })) << name;
    }
    EXPECT_THAT(columns.at("max_divergence"), testing::Each(testing::Lt(tolerance)));
    EXPECT_LT(difference("one", "whole"), tolerance);

    ASSERT_TRUE(run_to(random.split, "out", random.ranks));
    shell("rm out/fields/*");
    ASSERT_TRUE(run_to(RandomCase::steps, "out", random.ranks));
    expect_same_bits("whole", "out");
  }
}

}  // namespace
}  // namespace halocline
