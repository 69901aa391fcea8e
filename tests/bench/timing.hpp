#pragma once

#include <algorithm>
#include <vector>

#include "kernels/backend.hpp"

namespace halocline {

/// The median of what sample() returns, after one call to warm up.
template <class Sample>
double median_of(int repeats, Sample sample) {
  sample();
  std::vector<double> samples(repeats);
  std::ranges::generate(samples, sample);
  std::ranges::sort(samples);
  return samples[repeats / 2];
}

}  // namespace halocline
