#include "solver/elliptic/direct_solver.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numbers>

#include "solver/case/case.hpp"
#include "tests/support/device_test.hpp"

namespace halocline {
namespace {

class DirectSolve : public DeviceTest {
 protected:
  /// Solves for what the operator makes of a random field, and returns the relative residual.
  template <class Real = double, class Backend>
  double residual(Link<Backend>& link, const Grid& grid, const Elliptic& problem = {});
};
ON_EACH_DEVICE(DirectSolve);

/// Bit d of `periodic` makes axis d periodic. The others are stretched, by default toward one end.
Grid make_grid(Cell cells, int periodic, const char* stretch = "(s+3*s^2)/4") {
  std::vector<std::string> settings{fmt::format("grid.cells=[{}]", fmt::join(cells, ","))};
  for (const int d : {X, Y, Z}) {
    const bool is_periodic = (periodic >> d) % 2 == 1;
    settings.push_back(
        fmt::format(fmt::runtime(is_periodic ? "boundary.{}=periodic" : "grid.stretch.{}={}"), "xyz"[d], stretch));
  }
  return parse_case("grid.size = [1, 2, 3]\nfluid.viscosity = 0\ntime.end = 0", "test", settings).grid;
}

constexpr double coefficient = 0.3;
constexpr double dt = 0.02;

/// From the definition, with no code of the solver's. It is zero on a wall.
std::vector<double> apply(const Grid& grid, const Elliptic& problem, const std::vector<double>& field) {
  const std::array<Index, 3> stride{1, grid.axes[X].cells(), grid.plane_size()};
  std::vector<double> result(field.size());
  for (Index n = 0; n < grid.cells(); ++n) {
    double laplacian = 0;
    bool is_on_wall = false;
    for (const int d : {X, Y, Z}) {
      const Axis& axis = grid.axes[d];
      const bool on_faces = problem.conditions[d].on_faces;
      const int used = axis.cells() - (on_faces ? 1 : 0);
      const int i = static_cast<int>(n / stride[d] % axis.cells());
      is_on_wall |= i == used;
      for (int side = 0; side < 2 && (d == Z || problem.kind != Elliptic::helmholtz_in_z); ++side) {
        const int next = i + 2 * side - 1;
        const bool is_past_wall = !axis.periodic && (next < 0 || next >= used);
        const double ghost = on_faces ? 0 : problem.conditions[d].mirror[side] * field[n];
        const double value = is_past_wall ? ghost : field[n + ((next + axis.cells()) % axis.cells() - i) * stride[d]];
        const double distance = on_faces ? axis.width(i + side) : 0.5 * (axis.width(i) + axis.width(next));
        laplacian += (value - field[n]) / distance / (on_faces ? axis.gap(i) : axis.width(i));
      }
    }
    if (!is_on_wall) {
      result[n] = problem.kind == Elliptic::poisson ? laplacian : field[n] - coefficient * dt * laplacian;
    }
  }
  return result;
}

template <class Real, class Backend>
double DirectSolve::residual(Link<Backend>& link, const Grid& grid, const Elliptic& problem) {
  const Slab slab = grid.slab(world.rank(), world.size());
  const std::vector<double> source = apply(grid, problem, random_values(grid.cells(), 7));
  const auto plane = [&](int k) { return source.begin() + Index{k} * grid.plane_size(); };
  const Buffer<Backend, Real> field(link.backend(), {plane(slab.planes.begin), plane(slab.planes.end)});
  // The least scratch space, so that the FFT must find its own.
  const Buffer<Backend, Real> scratch(link.backend(),
                                      std::vector<Real>(SpectralLayout(grid, slab.planes.size()).min_scratch(), NAN));
  const Buffer<Backend, double> step(link.backend(), std::vector{dt});
  DirectSolver<Backend, Real> solver(link, grid, slab, problem, scratch.size());
  if (problem.kind == Elliptic::poisson) {
    solver.solve(field.data(), scratch.data());
  } else {
    solver.solve(field.data(), scratch.data(), coefficient, step.data());
  }

  const std::vector<Real> mine = download(link.backend(), field.data(), field.size());
  std::string bytes;
  for (const std::string& part :
       world.gather({reinterpret_cast<const char*>(mine.data()), mine.size() * sizeof(Real)})) {
    bytes += part;
  }
  std::vector<Real> solution(grid.cells());
  bytes.copy(reinterpret_cast<char*>(solution.data()), bytes.size());
  return max_difference(apply(grid, problem, {solution.begin(), solution.end()}), source) /
         max_difference(source, std::vector<double>(source.size()));
}

TEST_P(DirectSolve, InvertsTheLaplacianForEveryMixOfAxes) {
  on_device([&](auto& link) {
    for (const Cell cells : {Cell{16, 12, 20}, {37, 41, 43}, {1, 5, 11}, {7, 1, 10}, {2, 2, 2 * world.size()}}) {
      for (int periodic = 0; periodic < 8; ++periodic) {
        EXPECT_LT(residual(link, make_grid(cells, periodic)), 1e-13)
            << fmt::format("{}, periodic {}", fmt::join(cells, " x "), periodic);
      }
    }
  });
}

TEST_P(DirectSolve, SymmetricAxesFold) {
  on_device([&](auto& link) {
    for (const Cell cells : {Cell{132, 20, 14}, {37, 131, 14}, {3, 2, 14}}) {
      for (int periodic = 0; periodic < 3; ++periodic) {
        const Grid grid = make_grid(cells, periodic, "1.2");
        EXPECT_EQ(eigenmodes(grid.axes[periodic == 1 ? Y : X], {}).forward.fold, Fold::input);
        EXPECT_LT(residual(link, grid), 1e-13) << cells[X] << ", periodic " << periodic;
        EXPECT_LT(residual<float>(link, grid), 1e-5) << cells[X] << ", periodic " << periodic;
      }
    }
  });
}

TEST_P(DirectSolve, InvertsDiffusionWithEveryEnd) {
  const std::vector<LineConditions> ends{
      {true}, {false, {-1, -1}}, {false, {1, 1}}, {false, {0.4, 0}}, {false, {-1, 1}}};
  on_device([&](auto& link) {
    for (const Cell cells : {Cell{20, 24, 14}, {19, 17, 15}}) {
      for (int n = 0; n < 40; ++n) {
        const Grid grid = make_grid(cells, n % 8, n % 3 == 0 ? "(s+3*s^2)/4" : "1.1");
        Elliptic problem;
        for (const int d : {X, Y, Z}) {
          if (!grid.axes[d].periodic) problem.conditions[d] = ends[(n + d) % ends.size()];
        }
        for (const auto kind : {Elliptic::helmholtz, Elliptic::helmholtz_in_z}) {
          problem.kind = kind;
          EXPECT_LT(residual(link, grid, problem), 1e-13) << cells[X] << ", case " << n << ", kind " << kind;
          EXPECT_LT(residual<float>(link, grid, problem), 1e-5) << cells[X] << ", case " << n << ", kind " << kind;
        }
      }
    }
  });
}

TEST_P(DirectSolve, LongUniformAxesTakeCosinesOrSines) {
  on_device([&](auto& link) {
    for (const Cell cells : {Cell{270, 6, 14}, {5, 256, 14}}) {
      for (int n = 0; n < 9; ++n) {
        const Grid grid = make_grid(cells, n % 3, "0");
        Elliptic problem{n / 3 == 2 ? Elliptic::helmholtz : Elliptic::poisson, {}};
        for (const int d : {X, Y}) {
          if (grid.axes[d].periodic) continue;
          if (n >= 3) problem.conditions[d].mirror = {-1, -1};
          EXPECT_EQ(problem.conditions[d].fast_basis(grid.axes[d]), n >= 3 ? Basis::sine : Basis::cosine);
        }
        if (n >= 3) problem.conditions[Z].mirror = {-1, 1};
        EXPECT_LT(residual(link, grid, problem), 1e-13) << cells[X] << ", case " << n;
        EXPECT_LT(residual<float>(link, grid, problem), 1e-5) << cells[X] << ", case " << n;
      }
    }
  });
}

TEST_P(DirectSolve, SinglePrecisionKeepsTheSmoothestMode) {
  const Grid grid = make_grid({4, 4, 1024}, 3, "2");
  std::vector<double> exact(grid.cells());
  for (Index n = 0; n < grid.cells(); ++n) {
    exact[n] = std::cos(grid.axes[Z].position(n / 16, false) * std::numbers::pi / 3);
  }
  const std::vector<double> source = apply(grid, {}, exact);
  const Slab slab = grid.slab(world.rank(), world.size());
  const auto part = [&](const std::vector<double>& all) {
    return std::vector(all.begin() + Index{16} * slab.planes.begin, all.begin() + Index{16} * slab.planes.end);
  };
  on_device([&]<class Backend>(Link<Backend>& link) {
    const std::vector<double> mine = part(source);
    const Buffer<Backend, float> field(link.backend(), {mine.begin(), mine.end()});
    const Buffer<Backend, float> scratch(link.backend(), 4 * field.size());
    DirectSolver<Backend, float>(link, grid, slab, {}, scratch.size()).solve(field.data(), scratch.data());
    const std::vector<float> solution = download(link.backend(), field.data(), field.size());
    EXPECT_NEAR(solution.front() - solution.back(), part(exact).front() - part(exact).back(), 1e-6);
  });
}

TEST_P(DirectSolve, SlabsOfMoreThanOneSegment) {
  on_device([&](auto& link) {
    for (const int planes : {511, 512, 513, 1543}) {
      for (const int periodic : {0, 3, 4, 7}) {
        EXPECT_LT(residual(link, make_grid({6, 5, planes}, periodic)), 1e-12) << planes << ", periodic " << periodic;
      }
    }
  });
}

// A short one takes a matmul, and a long one an FFT.
TEST_P(DirectSolve, PeriodicAxesWithLargePrimeFactors) {
  on_device([&](auto& link) {
    for (const Cell cells : {Cell{131, 139, 11}, {74, 16, 11}, {16, 82, 11}, {37, 1, 11}, {521, 37, 6}, {6, 523, 6}}) {
      for (const int periodic : {1, 2, 3, 7}) {
        SCOPED_TRACE(fmt::format("{}, periodic {}", fmt::join(cells, " x "), periodic));
        const Grid grid = make_grid(cells, periodic);
        EXPECT_LT(residual(link, grid), 1e-13);
        EXPECT_LT(residual(link, grid, {Elliptic::helmholtz, {}}), 1e-13);
        EXPECT_LT(residual<float>(link, grid), 1e-5);
      }
    }
  });
}

TEST_P(DirectSolve, PlanesEnoughForARelay) {
  if (!placement.gpu) GTEST_SKIP() << "only a GPU has one";
  on_device([&](auto& link) {
    const Grid grid = make_grid({270, 225, 100 * world.size()}, 3);
    EXPECT_LT(residual(link, grid), 1e-13);
    EXPECT_LT(residual<float>(link, grid), 1e-5);
  });
}

}  // namespace
}  // namespace halocline
