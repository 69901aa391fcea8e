// A thread takes a band of columns through all rows of a segment, so that the loop over columns vectorises.
#include "kernels/tridiagonal.hpp"

#include "kernels/cpu/loops.hpp"

namespace halocline {
namespace {

/// Long enough for the prefetcher, and narrow enough that the way back finds its rows in the cache.
constexpr int band_columns = 128;
template <class T>
using Band = std::array<T, band_columns>;

template <class Stored, class Value>
HALOCLINE_VECTORISED void condense_band(const Tridiagonals<Stored> systems, int segment, Range band,
                                        Band<Segment<Value>>& condensed) {
  // Stored by member, as vectors want it.
  struct Affines {
    Band<Value> constant;
    Band<double> below;
    Band<double> above;

    Affine<Value> get(int c) const { return {constant[c], below[c], above[c]}; }
    void set(int c, const Affine<Value>& f) { constant[c] = f.constant, below[c] = f.below, above[c] = f.above; }
  };
  const int width = band.size();
  Affines first;
  Affines last;
  const auto set = [&](int c, const Segment<Value>& s) { first.set(c, s.first), last.set(c, s.last); };

  for (int c = 0; c < width; ++c) set(c, Segment<Value>::empty());
  const Range rows = systems.rows_of(segment);
  const double weight = systems.blend.weight();
  const double* eigenvalues = systems.eigenvalues + band.begin;
  for (int k = rows.begin; k < rows.end; ++k) {
    const TridiagonalRow row = systems.row(k);
    const Stored* rhs = &systems.at(k, band.begin);
    HALOCLINE_INDEPENDENT
    for (int c = 0; c < width; ++c) {
      Segment<Value> s{first.get(c), last.get(c)};
      s.append(row, weight * eigenvalues[c], widen(rhs[c]));
      set(c, s);
    }
  }
  for (int c = 0; c < width; ++c) condensed[c] = {first.get(c), last.get(c)};
}

/// One row of a band after the forward pass.
template <class Value>
struct Eliminated {
  Band<Value> constant;
  Band<double> above;
};

/// The Thomas algorithm. `work` has room for one more row than the segment.
template <class Stored, class Value>
HALOCLINE_VECTORISED void solve_band(const Tridiagonals<Stored> systems, int segment, Range band,
                                     const Band<Neighbours<Value>>& neighbours, Eliminated<Value>* work) {
  const int width = band.size();
  *work = {};
  Band<Value> next{};
  for (int c = 0; c < width; ++c) {
    work->constant[c] = neighbours[c].below;
    next[c] = neighbours[c].above;
  }

  const Range rows = systems.rows_of(segment);
  const double weight = systems.blend.weight();
  const double* eigenvalues = systems.eigenvalues + band.begin;
  for (int k = rows.begin; k < rows.end; ++k, ++work) {
    const TridiagonalRow row = systems.row(k);
    const Stored* rhs = &systems.at(k, band.begin);
    HALOCLINE_INDEPENDENT
    for (int c = 0; c < width; ++c) {
      const Affine<Value> unknown =
          eliminate<Value>({work->constant[c], 0, work->above[c]}, row, weight * eigenvalues[c], widen(rhs[c]));
      work[1].constant[c] = unknown.constant;
      work[1].above[c] = unknown.above;
    }
  }
  for (int k = rows.end - 1; k >= rows.begin; --k, --work) {
    Stored* x = &systems.at(k, band.begin);
    HALOCLINE_INDEPENDENT
    for (int c = 0; c < width; ++c) {
      next[c] = work->constant[c] + work->above[c] * next[c];
      store(x[c], next[c]);
    }
  }
}

/// Shares the bands of all segments among the threads of the enclosing parallel region.
template <class Stored, class Work>
void for_each_band(const Tridiagonals<Stored>& systems, Work work) {
#pragma omp for schedule(static) collapse(2)
  for (int segment = 0; segment < systems.segments; ++segment) {
    for (int column = 0; column < systems.columns; column += band_columns) {
      work(segment, Range{column, std::min(column + band_columns, systems.columns)});
    }
  }
}

template <class Stored, class Value>
void solve_bands(const Tridiagonals<Stored>& systems, const Neighbours<Value>* neighbours) {
  std::vector<Eliminated<Value>> work(ceil_div(systems.row_count, systems.segments) + 1);
  const bool is_ring = neighbours == nullptr && systems.cyclic;
  Band<Segment<Value>> rings;
  Band<Neighbours<Value>> outer{};
  for_each_band(systems, [&](int segment, Range band) {
    if (is_ring) condense_band(systems, segment, band, rings);
    for (int c = 0; c < band.size(); ++c) {
      if (is_ring) outer[c] = rings[c].closed();
      if (neighbours != nullptr) outer[c] = neighbours[systems.interface_slot(segment, band.begin + c)];
    }
    solve_band(systems, segment, band, outer, work.data());
  });
}

}  // namespace

template <class Stored>
void condense(Cpu& /*cpu*/, const Tridiagonals<Stored>& systems, Segment<Wide<Stored>>* condensed) {
#pragma omp parallel
  for_each_band(systems, [&](int segment, Range band) {
    Band<Segment<Wide<Stored>>> segments;
    condense_band(systems, segment, band, segments);
    for (int c = 0; c < band.size(); ++c) condensed[systems.interface_slot(segment, band.begin + c)] = segments[c];
  });
}

template <class Stored>
void solve_segments(Cpu& /*cpu*/, const Tridiagonals<Stored>& systems, const Neighbours<Wide<Stored>>* neighbours) {
#pragma omp parallel
  solve_bands(systems, neighbours);
}

using Backend = Cpu;
#include "kernels/tridiagonal_instances.inc"

}  // namespace halocline
