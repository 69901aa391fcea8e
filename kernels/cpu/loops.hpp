// The CPU's loops over items and cells, and what its sweeps share.
#pragma once

#include <omp.h>

#include <algorithm>
#include <vector>

#include "kernels/loops.hpp"
#include "kernels/tally.hpp"

// A hot function is compiled for each vector width and chosen at load time, so that a binary built on a login node is
// both safe and fast on any compute node.
#if defined(__clang__)
#define HALOCLINE_VECTORISED __attribute__((flatten))
#define HALOCLINE_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
// A build with the sanitizers is for the machine that makes it, and takes long enough with one copy.
#if defined(__x86_64__) && !defined(__SANITIZE_ADDRESS__)
#define HALOCLINE_VECTORISED __attribute__((flatten, target_clones("avx512f", "fma", "default")))
#else
#define HALOCLINE_VECTORISED __attribute__((flatten))
#endif
#define HALOCLINE_INDEPENDENT _Pragma("GCC ivdep")
#endif

namespace halocline {

/// One tally for each cell of a row, so that the loop along the row vectorises without reordering any sum.
template <class Totals>
class RowTallies {
 public:
  explicit RowTallies(int length) : length_(length), lanes_(static_cast<std::size_t>(Totals::size) * length) {}

  void add(int i, const Totals& totals) {
    unrolled<Totals::size>([&](auto n) { lane(n)[i] = Totals::merge(n, lane(n)[i], totals.value[n]); });
  }

  /// Merges the row pairwise and clears it.
  Totals take() {
    Totals totals;
    unrolled<Totals::size>([&](auto n) {
      double* values = lane(n);
      for (int count = length_; count > 1; count = ceil_div(count, 2)) {
        const int half = count / 2;
        const double* upper = values + ceil_div(count, 2);
        HALOCLINE_INDEPENDENT
        for (int i = 0; i < half; ++i) values[i] = Totals::merge(n, values[i], upper[i]);
      }
      totals.value[n] = values[0];
      std::fill_n(values, length_, 0.0);
    });
    return totals;
  }

 private:
  double* lane(int entry) { return lanes_.data() + Index{entry} * length_; }

  int length_;
  std::vector<double> lanes_;
};

/// Gives each thread one run of the items, as work(run, partials). Every item has a partial tally of its own, so the
/// total does not depend on the number of threads.
template <class Totals, class Work>
void share_among_threads(int items, Totals* totals, Work work) {
  std::vector<Totals> partials(items);
#pragma omp parallel
  work(share_of(items, omp_get_thread_num(), omp_get_num_threads()), partials.data());
  if (totals == nullptr) return;
  for (const Totals& partial : partials) totals->add(partial);
}

/// Cuts the rows into strips, and calls work(rows, planes, partials) on runs of a strip's planes.
template <class Totals, class Work>
void share_strips_among_threads(int height, int max_rows, Range planes, Totals* totals, Work work) {
  const int strips = ceil_div(height, max_rows);
  // An item is one plane of one strip; a thread's run of them may span several strips.
  share_among_threads(strips * planes.size(), totals, [&](Range run, Totals* partials) {
    for (int item = run.begin; item < run.end;) {
      const int first = planes.begin + item % planes.size();
      const Range part{first, std::min(planes.end, first + run.end - item)};
      work(share_of(height, item / planes.size(), strips), part, partials + item);
      item += part.size();
    }
  });
}

template <class Op>
void for_each(Cpu& /*cpu*/, Index count, const Op& op) {
#pragma omp parallel for schedule(static) if (count > 32)
  for (Index item = 0; item < count; ++item) op(item);
}

template <class Op>
void for_each(Cpu& /*cpu*/, Index count, const Op& op, typename Op::Totals* totals) {
  constexpr Index run = 256;
  std::vector<typename Op::Totals> partials(ceil_div(count, run));
#pragma omp parallel for schedule(static) if (count > run)
  for (Index first = 0; first < count; first += run) {
    for (Index item = first; item < std::min(first + run, count); ++item) partials[first / run].add(op(item));
  }
  for (const auto& partial : partials) totals->add(partial);
}

// Views and operations come by value: the compiler then knows that no store changes them.
template <class Real, class Op>
HALOCLINE_VECTORISED void visit_planes(const GridView<Real> grid, const Op op, Range planes,
                                       typename Op::Totals* partials) {
  const AxisView<Real>& x = grid.axis[X];
  const AxisView<Real>& y = grid.axis[Y];
  const AxisView<Real>& z = grid.axis[Z];
  RowTallies<typename Op::Totals> tallies(x.cells);
  for (int k = planes.begin; k < planes.end; ++k) {
    for (int j = 0; j < y.cells; ++j) {
      const Site row{{}, {0, y.source(j - 1), z.source(k - 1)}, {0, y.source(j + 1), z.source(k + 1)}};
      const auto visit = [&](int i, int below, int above) {
        const Site site{{i, j, k}, {below, row.below[Y], row.below[Z]}, {above, row.above[Y], row.above[Z]}};
        tallies.add(i, op(grid, grid.spacings({i, j, k}), site));
      };
      visit(0, x.source(-1), x.source(1));
      HALOCLINE_INDEPENDENT
      for (int i = 1; i < x.cells - 1; ++i) visit(i, i - 1, i + 1);
      if (x.cells > 1) visit(x.cells - 1, x.cells - 2, x.source(x.cells));
    }
    partials[k] = tallies.take();
  }
}

template <class Real, class Op>
void for_each_cell(Cpu& /*cpu*/, const GridView<Real>& grid, const Op& op, typename Op::Totals* totals) {
  share_among_threads(grid.axis[Z].cells, totals,
                      [&](Range planes, auto* partials) { visit_planes(grid, op, planes, partials); });
}

}  // namespace halocline
