// Many tridiagonal systems side by side, one for each column of a slab.
// Stored is a real number or Two of them.
#pragma once

#include "kernels/elimination.hpp"

namespace halocline {

/// The most rows that a GPU block holds in registers.
inline constexpr int max_segment_rows = 512;

// The arithmetic is always double: in single precision it would lose the smooth modes.
HALOCLINE_HD double widen(double value) { return value; }
template <class Real>
HALOCLINE_HD Pair widen(const Two<Real>& value) {
  return {value.first, value.second};
}
template <class Real>
HALOCLINE_HD void store(Real& place, double value) {
  place = static_cast<Real>(value);
}
template <class Real>
HALOCLINE_HD void store(Two<Real>& place, Pair value) {
  place = {static_cast<Real>(value.first), static_cast<Real>(value.second)};
}
template <class Stored>
using Wide = decltype(widen(Stored{}));

/// The matrix that is solved for: identity + factor * dt * (the rows and eigenvalues as stored).
struct Blend {
  double identity = 0;
  double factor = 1;
  const double* dt = nullptr;  // in the back end's memory; null stands for 1

  HALOCLINE_HD double weight() const { return dt == nullptr ? factor : factor * read_only(dt); }
};

template <class Stored>
struct Tridiagonals {
  Stored* values;  // [row][column]: right-hand sides, then solutions
  const TridiagonalRow* rows;
  const double* eigenvalues;  // by column
  Blend blend;
  int row_count;
  int columns;
  int segments;  // that the slab is cut into
  int share;     // the columns that one rank joins
  bool cyclic;

  HALOCLINE_HD TridiagonalRow row(int k) const {
    const double weight = blend.weight();
    return {weight * rows[k].lower, blend.identity + weight * rows[k].diagonal, weight * rows[k].upper,
            weight * rows[k].pin};
  }
  HALOCLINE_HD Range rows_of(int segment) const { return share_of(row_count, segment, segments); }
  HALOCLINE_HD Stored& at(int row, int column) const { return values[Index{row} * columns + column]; }
  /// Interface arrays are [joining rank][segment][column of its share], so that each message is contiguous.
  HALOCLINE_HD Index interface_slot(int segment, int column) const {
    return (Index{column / share} * segments + segment) * share + column % share;
  }
};

/// Joins the segments of all ranks, [segment][column], one column an item.
template <class Value>
struct JoinSegments {
  Segment<Value>* segments;
  Neighbours<Value>* neighbours;
  int count;
  int columns;
  bool cyclic;

  HALOCLINE_HD void operator()(Index column) const {
    Segment<Value> whole = segments[column];
    const Index last = column + Index{count - 1} * columns;
    for (Index s = column + columns; s <= last; s += columns) weld(whole, segments[s]);
    Neighbours<Value> outer = cyclic ? whole.closed() : Neighbours<Value>{};
    for (Index s = last; s > column; s -= columns) part(segments[s], outer, neighbours[s]);
    neighbours[column] = outer;
  }
};

template <class Stored>
void condense(Cpu& cpu, const Tridiagonals<Stored>& systems, Segment<Wide<Stored>>* condensed);
template <class Stored>
void condense(Gpu& gpu, const Tridiagonals<Stored>& systems, Segment<Wide<Stored>>* condensed);

/// Solves each segment in place. `neighbours` is null where one segment is the whole axis.
template <class Stored>
void solve_segments(Cpu& cpu, const Tridiagonals<Stored>& systems, const Neighbours<Wide<Stored>>* neighbours);
template <class Stored>
void solve_segments(Gpu& gpu, const Tridiagonals<Stored>& systems, const Neighbours<Wide<Stored>>* neighbours);

}  // namespace halocline
