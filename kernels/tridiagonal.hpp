// Many tridiagonal systems side by side, one for each column of a slab. Value is double or Pair.
#pragma once

#include "kernels/elimination.hpp"

namespace halocline {

/// The most rows that a GPU block holds in registers.
inline constexpr int max_segment_rows = 512;

template <class Value>
struct Tridiagonals {
  Value* values;  // [row][column]: right-hand sides, then solutions
  const TridiagonalRow* rows;
  const double* eigenvalues;  // by column
  int row_count;
  int columns;
  int segments;  // that the slab is cut into
  int share;     // the columns that one rank joins

  HALOCLINE_HD Range rows_of(int segment) const { return share_of(row_count, segment, segments); }
  HALOCLINE_HD Value& at(int row, int column) const { return values[Index{row} * columns + column]; }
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
    const auto outer = cyclic ? chain(segments + column, count, columns).closed() : Neighbours<Value>{};
    join(segments + column, count, columns, outer, neighbours + column);
  }
};

template <class Value>
void condense(Cpu& cpu, const Tridiagonals<Value>& systems, Segment<Value>* condensed);
template <class Value>
void condense(Gpu& gpu, const Tridiagonals<Value>& systems, Segment<Value>* condensed);

/// Solves each segment in place. `neighbours` is null for a single segment between two walls.
template <class Value>
void solve_segments(Cpu& cpu, const Tridiagonals<Value>& systems, const Neighbours<Value>* neighbours);
template <class Value>
void solve_segments(Gpu& gpu, const Tridiagonals<Value>& systems, const Neighbours<Value>* neighbours);

}  // namespace halocline
