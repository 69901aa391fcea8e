#pragma once

#include <omp.h>

#include <algorithm>
#include <exception>
#include <vector>

#include "kernels/portable.hpp"

namespace halocline {

/// Calls work(share) on several threads, with shares of [0, count), then throws what the first to fail in order threw.
template <class Work>
void try_on_threads(int count, Work work) {
  const int parts = std::min(count, omp_get_max_threads());
  std::vector<std::exception_ptr> faults(parts);
#pragma omp parallel for schedule(static) if (parts > 1)
  for (int part = 0; part < parts; ++part) {
    try {
      work(share_of(count, part, parts));
    } catch (...) {
      faults[part] = std::current_exception();
    }
  }
  for (const std::exception_ptr& fault : faults) {
    if (fault) std::rethrow_exception(fault);
  }
}

}  // namespace halocline
