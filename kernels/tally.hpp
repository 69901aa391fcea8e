#pragma once

#include "kernels/portable.hpp"

namespace halocline {

/// The larger of two values. Unlike fmax it keeps a NaN, so that a blow-up is seen.
HALOCLINE_HD double max_or_nan(double a, double b) { return (b > a || b != b) ? b : a; }

/// What a sweep gathers over cells: sums first, then maxima of values that are never negative.
template <int Sums, int Maxima>
struct Tally {
  static constexpr int size = Sums + Maxima;
  std::array<double, size> value{};

  HALOCLINE_HD static double merge(int entry, double a, double b) { return entry < Sums ? a + b : max_or_nan(a, b); }

  HALOCLINE_HD void add(const Tally& other) {
    unrolled<size>([&](auto n) { value[n] = merge(n, value[n], other.value[n]); });
  }
};

using NoTally = Tally<0, 0>;

/// Several tallies that travel together.
template <class Part, int Count>
struct Tallies {
  std::array<Part, Count> part{};

  HALOCLINE_HD void add(const Tallies& other) {
    for (int n = 0; n < Count; ++n) part[n].add(other.part[n]);
  }
};

/// A tally over all ranks: this rank's part, and every rank's once they are gathered.
template <class Totals>
struct GatheredTally {
  Totals* mine;
  const Totals* all;
  int ranks;

  /// Adds in rank order, so that every rank and every rerun gets the same bits, and clears this rank's part.
  HALOCLINE_HD Totals take() const {
    Totals total;
    for (int rank = 0; rank < ranks; ++rank) total.add(all[rank]);
    *mine = {};
    return total;
  }
};

}  // namespace halocline
