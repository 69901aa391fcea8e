#include "solver/flow/setup.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "comm/world.hpp"
#include "kernels/flow/momentum.hpp"
#include "solver/elliptic/poisson.hpp"

namespace halocline {
namespace {

/// The user's coordinates of a cell's upper face on axis `component`.
Vec3 face_position(const Grid& grid, Cell cell, int component) {
  Vec3 at;
  for (const int d : {X, Y, Z}) at[d] = grid.axes[d].position(cell[d], d == component);
  return grid.dimensions == 3 ? at : Vec3{at[X], at[Z], 0};
}

/// The finaliser of SplitMix64.
std::uint64_t mix(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31);
}

/// Uniform in [-1, 1), and a function of its arguments alone.
double noise_at(Index seed, int component, Index cell) {
  constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
  const std::uint64_t bits = mix(mix(seed) + golden_ratio * (3 * cell + component + 1));
  return static_cast<double>(bits >> 11) * 0x1p-52 - 1;
}

}  // namespace

PlaneSource sample_on_faces(const VectorFormula& vector, int component, const Grid& grid) {
  return [&vector, &grid, component](Range planes, std::span<double> values) {
    const int nx = grid.axes[X].cells();
    const int ny = grid.axes[Y].cells();
    const auto cell_at = [&](Index row, int i) {
      return Cell{i, static_cast<int>(row % ny), planes.begin + static_cast<int>(row / ny)};
    };
    const int wall_face = grid.axes[component].periodic ? -1 : grid.axes[component].cells() - 1;
#pragma omp parallel
    {
      Formula::Evaluator evaluate(vector.components[component]);
#pragma omp for schedule(static)
      for (Index row = 0; row < Index{ny} * planes.size(); ++row) {
        for (Cell cell = cell_at(row, 0); cell[X] < nx; ++cell[X]) {
          values[row * nx + cell[X]] =
              cell[component] == wall_face ? 0 : evaluate(face_position(grid, cell, component));
        }
      }
    }
    const Index fault = std::ranges::find_if(values, [](double v) { return !std::isfinite(v); }) - values.begin();
    if (fault == std::ssize(values)) return;
    const Vec3 at = face_position(grid, cell_at(fault / nx, static_cast<int>(fault % nx)), component);
    throw BadInput(fmt::format("{} must be finite everywhere, but its {} component is {} at ({:g})", vector.key,
                               grid.axis_name(component), values[fault],
                               fmt::join(std::span(at).first(grid.dimensions), ", ")));
  };
}

PlaneSource initial_velocity(const Case& setup, int component) {
  return [&setup, component](Range planes, std::span<double> values) {
    const Initial& initial = setup.initial;
    sample_on_faces(initial.velocity, component, setup.grid)(planes, values);
    if (initial.noise == 0) return;
    const Index first = Index{planes.begin} * setup.grid.plane_size();
#pragma omp parallel for schedule(static)
    for (Index n = 0; n < std::ssize(values); ++n) {
      values[n] += initial.noise * noise_at(initial.seed, component, first + n);
    }
  };
}

std::array<std::array<Wall, 2>, 3> walls_of(const Case& setup) {
  std::array<std::array<Wall, 2>, 3> walls{};
  for (const int d : {X, Y, Z}) {
    for (const int end : {0, 1}) {
      const auto& [free_slip, velocity] = setup.walls[d][end];
      walls[d][end] = {free_slip ? 1.0 : -1.0, {2 * velocity[X], 2 * velocity[Y], 2 * velocity[Z]}};
    }
  }
  return walls;
}

// The rate of a fluid at rest says nothing of the speeds that walls and forces are about to give it.
StepRule step_rule(const Case& setup, const Vec3& max_force) {
  StepRule rule{setup.time.dt.value_or(0), setup.time.cfl, setup.time.max_dt, 0, setup.time.end};
  for (const int d : {X, Y, Z}) {
    const Axis& axis = setup.grid.axes[d];
    if (axis.is_flat()) continue;
    double speed = std::abs(setup.fluid.bulk_velocity[d].value_or(0));
    for (const auto& ends : setup.walls) {
      for (const WallCondition& wall : ends) speed = std::max(speed, std::abs(wall.velocity[d]));
    }
    const double advection = speed / axis.min_width() / advection_limit;
    rule.min_rate = std::max({rule.min_rate, advection, std::sqrt(max_force[d] / axis.min_width())});
  }
  return rule;
}

FlowMemory::FlowMemory(const Case& setup, Range planes, int ranks) : layout{planes, setup.grid.plane_size()} {
  const SpectralLayout spectral(setup.grid, planes.size());
  scratch_size = std::max(layout.size(3), spectral.min_scratch());
  force_fields = setup.fluid.force.is_uniform() ? 0 : 3;
  const Index doubles = 3 * scratch_size + layout.size(1) + layout.size(force_fields);
  total_bytes = doubles * Index{sizeof(double)} + poisson_bytes(setup.grid, spectral, ranks);
}

Index FlowMemory::most_bytes(const Case& setup, int ranks) {
  return FlowMemory(setup, {0, ceil_div(setup.grid.axes[Z].cells(), ranks)}, ranks).total_bytes;
}

}  // namespace halocline
