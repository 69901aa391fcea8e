// Manufactured solutions with every condition on every face, in each implicit mode. The box is stretched to one side.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tests/support/model_test.hpp"

namespace halocline {
namespace {

constexpr double viscosity = 0.06;
constexpr double diffusivity = 0.1;
constexpr Vec3 origin{-0.3, 0.2, 1};
constexpr Vec3 size{1.1, 1.7, 1.3};
const std::array<std::string, 3> modes{"none", "z", "all"};

/// A case without its cells and times, and its exact fields.
struct Problem {
  std::string text;
  std::map<std::string, std::string> exact;
};

template <class Item>
std::string list_of(int dimensions, Item item) {
  std::vector<std::string> items(dimensions);
  for (int d = 0; d < dimensions; ++d) items[d] = fmt::format("\"{}\"", item(d));
  return fmt::format("[{}]", fmt::join(items, ", "));
}

std::string face_key(int face) { return fmt::format("boundary.{}_{}", "xyz"[face / 2], face % 2 == 0 ? "min" : "max"); }
/// From 0 to 1 across the box.
std::string fraction(int d) { return fmt::format("(({} - ({}))/{})", "xyz"[d], origin[d], size[d]); }

std::string box(int dimensions) {
  return fmt::format("grid.origin = {}\ngrid.size = {}\ngrid.stretch = {{ x = '(2*s+s^2)/3', y = '(4*s-s^2)/3'{} }}\n",
                     list_of(dimensions, [](int d) { return origin[d]; }),
                     list_of(dimensions, [](int d) { return size[d]; }), dimensions == 3 ? ", z = '(2^s-1)'" : "");
}

/// A stream toward the outlet, plus u_c = k_c g(t) f_x f_y f_z with every f but that of axis c differentiated once. The
/// k add up to zero, so it has no divergence. Each f is the quintic whose ends suit the conditions of its faces.
class Stream {
 public:
  /// `arrangement` is the outlet's face; the next number has none. Over all of them, each face has each condition.
  Stream(int dimensions, int arrangement, bool pulsates)
      : dimensions_(dimensions), outlet_(arrangement), pulsates_(pulsates) {}

  Problem problem() const {
    Problem problem{box(dimensions_) + fmt::format("fluid = {{ viscosity = {}, force = {} }}\ninitial.velocity = {}\n",
                                                   viscosity, list_of(dimensions_, [&](int c) { return force(c); }),
                                                   list_of(dimensions_, [&](int c) { return velocity(c); })),
                    {}};
    for (int face = 0; face < 2 * dimensions_; ++face) {
      const Kind kind = kind_of(face);
      const auto given = [&](int c) { return kind == sliding && c == face / 2 ? "0" : velocity(c); };
      problem.text += fmt::format("{}.velocity = {}\n", face_key(face),
                                  kind == outflow     ? "'outflow'"
                                  : kind == free_slip ? "'free-slip'"
                                                      : list_of(dimensions_, given));
    }
    for (int c = 0; c < dimensions_; ++c) problem.exact[{"uvw"[c]}] = velocity(c);
    return problem;
  }

 private:
  enum Kind { free_slip, sliding, open, outflow };

  Kind kind_of(int face) const {
    if (face / 2 == outlet_ / 2) return face == outlet_ ? outflow : open;
    return static_cast<Kind>((outlet_ + face) % 3);
  }

  /// A derivative of the quintic of axis d.
  std::string factor(int d, int order) const {
    constexpr std::array<Vec3, 4> ends{{{0, 1, 0}, {0, 1, 1.5}, {0.3, 0.8, 1.5}, {0, 0, 0}}};  // f, f' outward, f''
    const auto [f, outward_slope, h] = ends[kind_of(2 * d)];
    const double g = -outward_slope;
    const Vec3 top = ends[kind_of(2 * d + 1)];
    const Vec3 rest{top[0] - f - g - h / 2, top[1] - g - h, top[2] - h};
    std::vector<double> terms{f,
                              g,
                              h / 2,
                              10 * rest[0] - 4 * rest[1] + rest[2] / 2,
                              -15 * rest[0] + 7 * rest[1] - rest[2],
                              6 * rest[0] - 3 * rest[1] + rest[2] / 2};
    for (int n = 0; n < order; ++n) {
      for (std::size_t power = 0; power < terms.size(); ++power) terms[power] *= power / size[d];
      terms.erase(terms.begin());
    }
    std::string sum = fmt::format("({})", terms.back());
    for (auto term = terms.rbegin() + 1; term != terms.rend(); ++term) {
      sum = fmt::format("({}*{}+({}))", sum, fraction(d), *term);
    }
    return sum;
  }

  /// The part that is not the stream, without g(t), and differentiated `order` times along `axis`.
  std::string shape(int c, int axis = 0, int order = 0) const {
    std::string product = fmt::format("({})", c == 0 ? 1 - dimensions_ : 1);
    for (int d = 0; d < dimensions_; ++d) product += "*" + factor(d, (d == c ? 0 : 1) + (d == axis ? order : 0));
    return product;
  }

  std::string g() const { return pulsates_ ? "cos(5*t+1)" : "1"; }
  std::string velocity(int c) const {
    return fmt::format("({} + {}*{})", c == outlet_ / 2 ? 2 * (outlet_ % 2) - 1 : 0, g(), shape(c));
  }

  /// The pressure is g(t) exp(x/2 - y), whose gradient no face cancels.
  std::string force(int c) const {
    std::string sum = fmt::format("({})*exp(x/2 - y)", Vec3{0.5, -1, 0}[c]);
    for (int d = 0; d < dimensions_; ++d) {
      sum += fmt::format(" + {}*{} - {}*{}", velocity(d), shape(c, d, 1), viscosity, shape(c, d, 2));
    }
    return fmt::format("{}*({}){}", g(), sum, pulsates_ ? " - 5*sin(5*t+1)*" + shape(c) : "");
  }

  int dimensions_;
  int outlet_;
  bool pulsates_;
};

/// An oblique wave of temperature that a stream carries and diffusion damps, under a shear wave that runs along its
/// crests. The force cancels its buoyancy. Over three arrangements, each face has each heat condition.
Problem warm_wave(int arrangement) {
  const Vec3 stream{0.5, -0.3, 0.2};
  const Vec3 wave{2, 1, -2};      // across the shear's direction
  const Vec3 shear{0.2, 0, 0.2};  // across its own wave vector, (1, 2, -1)
  const Vec3 buoyancy{1, -2, 3};
  const std::string phase = "(2*x + y - 2*z - 0.3*t)";
  const std::string decay = fmt::format("exp(-9*{}*t)", diffusivity);
  const std::string temperature = fmt::format("({}*sin{})", decay, phase);
  const auto velocity = [&](int c) {
    return fmt::format("{} + {}*exp(-6*{}*t)*cos(x + 2*y - z + 0.3*t)", stream[c], shear[c], viscosity);
  };
  Problem problem{
      box(3) + fmt::format("fluid = {{ viscosity = {}, diffusivity = {}, buoyancy = [{}], force = {} }}\n"
                           "initial = {{ velocity = {}, temperature = '{}' }}\n",
                           viscosity, diffusivity, fmt::join(buoyancy, ", "),
                           list_of(3, [&](int c) { return fmt::format("{}*{}", -buoyancy[c], temperature); }),
                           list_of(3, velocity), temperature),
      {{"u", velocity(X)}, {"v", velocity(Y)}, {"w", velocity(Z)}, {"T", temperature}}};
  for (int face = 0; face < face_count; ++face) {
    const std::string flux =
        fmt::format("({}*{}*cos{})", diffusivity * wave[face / 2] * (2 * (face % 2) - 1), decay, phase);
    const std::array<std::string, 3> conditions{
        fmt::format("temperature = '{}'", temperature), fmt::format("heat_flux = '{}'", flux),
        fmt::format("convection = {{ h = 2, ambient = '{} + {}/2' }}", temperature, flux)};
    problem.text += fmt::format("{} = {{ velocity = {}, {} }}\n", face_key(face), list_of(3, velocity),
                                conditions[(arrangement + face) % 3]);
  }
  return problem;
}

class Manufactured : public ModelTest {
 protected:
  ModelOutcome solve(const Problem& problem, const std::string& mode, int cells, const std::string& times) {
    const int dimensions = problem.exact.contains("w") ? 3 : 2;
    return run(problem.text, {"grid.cells=" + list_of(dimensions, [&](int /*d*/) { return cells; }),
                              fmt::format("time={{{}, implicit='{}'}}", times, mode)});
  }

  /// Halves the cells' widths and the longest dt. Explicit diffusion shortens the step further.
  void check_order(const Problem& problem, const std::string& name, const std::string& mode, int cells, int steps) {
    const auto on = [&](int factor) {
      return solve(problem, mode, factor * cells, fmt::format("end=0.3, max_dt={}", 0.3 / steps / factor));
    };
    const ModelOutcome coarse = on(1);
    const ModelOutcome fine = on(2);
    for (const auto& [field, exact] : problem.exact) {
      expect_second_order(fmt::format("{}, {}, {}", name, mode, field), rms_error(coarse, field, exact),
                          rms_error(fine, field, exact));
    }
    EXPECT_LT(fine.results.at("max_divergence"), 1e-11);
  }

  /// Explicit diffusion on fine grids takes a CPU minutes. There, `check_time_order` shows that the modes agree.
  std::vector<std::string> affordable_modes() const {
    return GetParam() == "gpu" ? std::vector(modes.begin(), modes.end()) : std::vector{modes.back()};
  }

  /// On one grid, against explicit steps so short that they have no error of their own.
  void check_time_order(const Problem& problem, const std::string& name) {
    const auto in = [&](int steps, const std::string& mode) {
      return solve(problem, mode, 7, fmt::format("end=0.04, dt={}", 0.04 / steps));
    };
    const ModelOutcome reference = in(80, "none");
    const auto time_error = [&](const ModelOutcome& outcome) {
      double largest = 0;
      for (const auto& [field, exact] : problem.exact) {
        largest = max_or_nan(largest, max_difference(outcome.fields.at(field), reference.fields.at(field)));
      }
      return world.max(largest);
    };
    for (const std::string& mode : modes) {
      expect_second_order(fmt::format("{}, {}", name, mode), time_error(in(16, mode)), time_error(in(32, mode)));
    }
  }
};
ON_EACH_DEVICE(Manufactured);

TEST_P(Manufactured, VelocityInSpace) {
  for (int outlet = 0; outlet <= face_count; ++outlet) {
    for (const std::string& mode : affordable_modes()) {
      check_order(Stream(3, outlet, false).problem(), fmt::format("outlet {}", outlet), mode, 36, 12);
    }
  }
}

TEST_P(Manufactured, VelocityInTime) {
  for (int outlet = 0; outlet <= face_count; ++outlet) {
    check_time_order(Stream(3, outlet, true).problem(), fmt::format("outlet {}", outlet));
  }
}

TEST_P(Manufactured, VelocityInSpaceAndTimeIn2D) {
  for (int outlet = 0; outlet <= 4; ++outlet) {
    for (const std::string& mode : affordable_modes()) {
      check_order(Stream(2, outlet, true).problem(), fmt::format("outlet {}", outlet), mode, 48, 160);
    }
  }
}

TEST_P(Manufactured, TemperatureInSpaceAndTime) {
  for (int arrangement = 0; arrangement < 3; ++arrangement) {
    for (const std::string& mode : affordable_modes()) {
      check_order(warm_wave(arrangement), fmt::format("arrangement {}", arrangement), mode, 28, 10);
    }
  }
}

TEST_P(Manufactured, TemperatureInTime) {
  for (int arrangement = 0; arrangement < 3; ++arrangement) {
    check_time_order(warm_wave(arrangement), fmt::format("arrangement {}", arrangement));
  }
}

}  // namespace
}  // namespace halocline
