// The porous volume of the tests and the benchmarks, and the file that holds it.
#pragma once

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <random>
#include <vector>

#include "kernels/grid_view.hpp"

namespace halocline {

/// Indexed [z, y, x].
struct Voxels {
  Cell counts;
  std::vector<std::uint8_t> values = std::vector<std::uint8_t>(Index{counts[X]} * counts[Y] * counts[Z]);

  std::uint8_t& at(int i, int j, int k) { return values[(Index{k} * counts[Y] + j) * counts[X] + i]; }

  /// Sets each voxel to value(i, j, k).
  template <class Value>
  Voxels& paint(Value value) {
    for (int k = 0; k < counts[Z]; ++k) {
      for (int j = 0; j < counts[Y]; ++j) {
        for (int i = 0; i < counts[X]; ++i) at(i, j, k) = value(i, j, k);
      }
    }
    return *this;
  }

  void write_npy(const std::filesystem::path& path) const {
    const std::string header = fmt::format("{{'descr': '|u1', 'fortran_order': False, 'shape': ({}, {}, {}), }}",
                                           counts[Z], counts[Y], counts[X]);
    std::ofstream file(path, std::ios::binary);
    file << fmt::format("\x93NUMPY\1{0}{1}{0}{2:<117}\n", '\0', char{118}, header);
    file.write(reinterpret_cast<const char*>(values.data()), std::ssize(values));
  }
};

/// Overlapping spheres of radius 10, which are 0, leave a porosity of about 0.3. The centres are those that NumPy's
/// RandomState(1).randint draws, so that other solvers can be given the same volume.
inline Voxels porous_cube(int n) {
  constexpr int radius = 10;
  std::vector<Cell> sphere;
  Voxels{{2 * radius + 1, 2 * radius + 1, 2 * radius + 1}}.paint([&](int i, int j, int k) {
    if (std::hypot(i - radius, j - radius, k - radius) < radius + 1e-9) sphere.push_back({i, j, k});
    return 0;
  });
  const unsigned span = n + 2 * radius;
  std::mt19937 engine(1);
  const auto draw = [&] {
    unsigned value = span;
    while (value >= span) value = engine() & (std::bit_ceil(span) - 1);
    return static_cast<int>(value) - 2 * radius;
  };
  Voxels cube{{n, n, n}};
  std::ranges::fill(cube.values, 1);
  const Range inside{0, n};
  for (auto left = std::lround(-std::log(0.3) * std::pow(span, 3) / static_cast<double>(sphere.size())); left > 0;
       --left) {
    const int k = draw();
    const int j = draw();
    const int i = draw();
    for (const auto& [x, y, z] : sphere) {
      if (inside.contains(i + x) && inside.contains(j + y) && inside.contains(k + z)) cube.at(i + x, j + y, k + z) = 0;
    }
  }
  return cube;
}

}  // namespace halocline
