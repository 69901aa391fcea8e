#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <random>
#include <vector>

#include "kernels/tally.hpp"

namespace halocline {

#define ON_EACH_DEVICE(Suite) \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values("cpu", "gpu"), [](const auto& test) { return test.param; })

inline std::vector<double> random_values(Index count, unsigned seed) {
  std::mt19937 engine(seed);
  std::uniform_real_distribution<double> uniform(-1, 1);
  std::vector<double> values(count);
  for (double& value : values) value = uniform(engine);
  return values;
}

/// NaN if either holds one, or if the sizes differ.
inline double max_difference(const std::vector<double>& a, const std::vector<double>& b) {
  if (a.size() != b.size()) return NAN;
  double largest = 0;
  for (std::size_t n = 0; n < a.size(); ++n) largest = max_or_nan(largest, std::abs(a[n] - b[n]));
  return largest;
}

}  // namespace halocline
