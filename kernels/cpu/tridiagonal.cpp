// A thread takes a band of columns through all rows of a segment, so that the loop over columns vectorises.
#include "kernels/tridiagonal.hpp"

#include "kernels/cpu/loops.hpp"

namespace halocline {
namespace {

/// Long enough for the prefetcher, and narrow enough that the way back finds its rows in the cache.
constexpr int band_columns = 128;

template <class Value>
HALOCLINE_VECTORISED void condense_band(const Tridiagonals<Value> systems, int segment, Range band,
                                        Segment<Value>* condensed) {
  // Stored by member, as vectors want it.
  struct Affines {
    std::array<Value, band_columns> constant;
    std::array<double, band_columns> below;
    std::array<double, band_columns> above;

    Affine<Value> get(int c) const { return {constant[c], below[c], above[c]}; }
    void set(int c, const Affine<Value>& f) { constant[c] = f.constant, below[c] = f.below, above[c] = f.above; }
  };
  const int width = band.size();
  Affines first;
  Affines last;
  const auto set = [&](int c, const Segment<Value>& s) { first.set(c, s.first), last.set(c, s.last); };

  for (int c = 0; c < width; ++c) set(c, Segment<Value>::empty());
  const Range rows = systems.rows_of(segment);
  const double* eigenvalues = systems.eigenvalues + band.begin;
  for (int k = rows.begin; k < rows.end; ++k) {
    const TridiagonalRow row = systems.rows[k];
    const Value* rhs = &systems.at(k, band.begin);
    HALOCLINE_INDEPENDENT
    for (int c = 0; c < width; ++c) {
      Segment<Value> s{first.get(c), last.get(c)};
      s.append(row, eigenvalues[c], rhs[c]);
      set(c, s);
    }
  }
  for (int c = 0; c < width; ++c) {
    condensed[systems.interface_slot(segment, band.begin + c)] = {first.get(c), last.get(c)};
  }
}

/// The Thomas algorithm. `weights` has room for one more row than the segment, and its first row is zero.
template <class Value>
HALOCLINE_VECTORISED void solve_band(const Tridiagonals<Value> systems, int segment, Range band,
                                     const Neighbours<Value>* neighbours, double* weights) {
  const int width = band.size();
  std::array<Value, band_columns> below{};
  std::array<Value, band_columns> above{};
  for (int c = 0; neighbours != nullptr && c < width; ++c) {
    const Neighbours<Value>& outer = neighbours[systems.interface_slot(segment, band.begin + c)];
    below[c] = outer.below;
    above[c] = outer.above;
  }

  const Range rows = systems.rows_of(segment);
  const double* eigenvalues = systems.eigenvalues + band.begin;
  const Value* previous = below.data();
  for (int k = rows.begin; k < rows.end; ++k, weights += band_columns) {
    const TridiagonalRow row = systems.rows[k];
    Value* x = &systems.at(k, band.begin);
    HALOCLINE_INDEPENDENT
    for (int c = 0; c < width; ++c) {
      const Affine<Value> unknown = eliminate<Value>({previous[c], 0, weights[c]}, row, eigenvalues[c], x[c]);
      x[c] = unknown.constant;
      weights[band_columns + c] = unknown.above;
    }
    previous = x;
  }
  const Value* next = above.data();
  for (int k = rows.end - 1; k >= rows.begin; --k, weights -= band_columns) {
    Value* x = &systems.at(k, band.begin);
    HALOCLINE_INDEPENDENT
    for (int c = 0; c < width; ++c) x[c] = x[c] + weights[c] * next[c];
    next = x;
  }
}

/// Shares the bands of all segments among the threads of the enclosing parallel region.
template <class Value, class Work>
void for_each_band(const Tridiagonals<Value>& systems, Work work) {
#pragma omp for schedule(static) collapse(2)
  for (int segment = 0; segment < systems.segments; ++segment) {
    for (int column = 0; column < systems.columns; column += band_columns) {
      work(segment, Range{column, std::min(column + band_columns, systems.columns)});
    }
  }
}

}  // namespace

template <class Value>
void condense(Cpu& /*cpu*/, const Tridiagonals<Value>& systems, Segment<Value>* condensed) {
#pragma omp parallel
  for_each_band(systems, [&](int segment, Range band) { condense_band(systems, segment, band, condensed); });
}

template <class Value>
void solve_segments(Cpu& /*cpu*/, const Tridiagonals<Value>& systems, const Neighbours<Value>* neighbours) {
#pragma omp parallel
  {
    std::vector<double> weights(Index{ceil_div(systems.row_count, systems.segments) + 1} * band_columns);
    for_each_band(systems,
                  [&](int segment, Range band) { solve_band(systems, segment, band, neighbours, weights.data()); });
  }
}

using Backend = Cpu;
#include "kernels/tridiagonal_instances.inc"

}  // namespace halocline
