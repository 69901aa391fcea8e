#include "solver/elliptic/poisson.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "solver/case/case.hpp"
#include "tests/support/device_test.hpp"

namespace halocline {
namespace {

class PoissonTest : public DeviceTest {
 protected:
  /// Solves for the Laplacian of a random field, and returns the relative error in the Laplacian of the solution.
  template <class Backend>
  double residual(Link<Backend>& link, const Grid& grid);
};
ON_EACH_DEVICE(PoissonTest);

/// Bit d of `periodic` makes axis d periodic. The others are stretched toward one end.
Grid make_grid(Cell cells, int periodic) {
  std::vector<std::string> settings{fmt::format("grid.cells=[{}]", fmt::join(cells, ","))};
  for (const int d : {X, Y, Z}) {
    const bool is_periodic = (periodic >> d) % 2 == 1;
    settings.push_back(
        fmt::format(fmt::runtime(is_periodic ? "boundary.{}=periodic" : "grid.stretch.{}=(s+3*s^2)/4"), "xyz"[d]));
  }
  return parse_case("grid.size = [1, 2, 3]\nfluid.viscosity = 0\ntime.end = 0", "test", settings).grid;
}

/// From the definition, with no code of the solver's.
std::vector<double> laplacian(const Grid& grid, const std::vector<double>& field) {
  const std::array<Index, 3> stride{1, grid.axes[X].cells(), grid.plane_size()};
  std::vector<double> result(field.size());
  for (Index n = 0; n < grid.cells(); ++n) {
    for (const int d : {X, Y, Z}) {
      const Axis& axis = grid.axes[d];
      const int i = static_cast<int>(n / stride[d] % axis.cells());
      for (const int next : {i - 1, i + 1}) {
        const int wrapped = (next + axis.cells()) % axis.cells();
        if (wrapped != next && !axis.periodic) continue;
        const double distance = 0.5 * (axis.width(i) + axis.width(wrapped));
        result[n] += (field[n + (wrapped - i) * stride[d]] - field[n]) / distance / axis.width(i);
      }
    }
  }
  return result;
}

template <class Backend>
double PoissonTest::residual(Link<Backend>& link, const Grid& grid) {
  const Slab slab = grid.slab(world.rank(), world.size());
  const std::vector<double> source = laplacian(grid, random_values(grid.cells(), 7));
  const auto plane = [&](int k) { return source.begin() + Index{k} * grid.plane_size(); };
  const Buffer<Backend, double> field(link.backend(), {plane(slab.planes.begin), plane(slab.planes.end)});
  // The least scratch space, so that the FFT must find its own.
  const Buffer<Backend, double> scratch(link.backend(), SpectralLayout(grid, slab.planes.size()).min_scratch());
  PoissonSolver<Backend>(link, grid, slab, scratch.size()).solve(field.data(), scratch.data());

  const std::vector<double> mine = download(link.backend(), field.data(), field.size());
  std::string bytes;
  for (const std::string& part : world.gather({reinterpret_cast<const char*>(mine.data()), mine.size() * 8})) {
    bytes += part;
  }
  std::vector<double> solution(grid.cells());
  bytes.copy(reinterpret_cast<char*>(solution.data()), bytes.size());
  return max_difference(laplacian(grid, solution), source) / max_difference(source, std::vector<double>(source.size()));
}

TEST_P(PoissonTest, InvertsTheLaplacianForEveryMixOfAxes) {
  on_device([&](auto& link) {
    for (const Cell cells : {Cell{16, 12, 20}, {37, 41, 43}, {1, 5, 11}, {7, 1, 10}, {2, 2, 2 * world.size()}}) {
      for (int periodic = 0; periodic < 8; ++periodic) {
        EXPECT_LT(residual(link, make_grid(cells, periodic)), 1e-13)
            << fmt::format("{}, periodic {}", fmt::join(cells, " x "), periodic);
      }
    }
  });
}

TEST_P(PoissonTest, SlabsOfMoreThanOneSegment) {
  on_device([&](auto& link) {
    for (const int planes : {511, 512, 513, 1543}) {
      for (const int periodic : {0, 3, 4, 7}) {
        EXPECT_LT(residual(link, make_grid({6, 5, planes}, periodic)), 1e-12) << planes << ", periodic " << periodic;
      }
    }
  });
}

TEST_P(PoissonTest, LargePrimesInThePlane) {
  on_device([&](auto& link) {
    for (const int periodic : {1, 2, 3}) EXPECT_LT(residual(link, make_grid({131, 139, 11}, periodic)), 1e-13);
  });
}

}  // namespace
}  // namespace halocline
