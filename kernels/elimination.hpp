// The algebra of a tridiagonal system cut into segments of consecutive rows.
//
// Elimination condenses a segment to its first and last unknowns, each a function of the two unknowns just outside.
// Joining the condensed segments finds those neighbours, and then each segment is solved alone. The same three steps
// join the threads of a GPU block and the ranks of a job.
#pragma once

#include "kernels/portable.hpp"

namespace halocline {

/// Two right-hand sides that share one matrix, such as the real and imaginary parts of a Fourier mode.
using Pair = Two<double>;

HALOCLINE_HD Pair operator+(Pair a, Pair b) { return {a.first + b.first, a.second + b.second}; }
HALOCLINE_HD Pair operator*(double factor, Pair a) { return {factor * a.first, factor * a.second}; }

/// lower x[k-1] + (diagonal + eigenvalue) x[k] + upper x[k+1] = rhs[k].
struct alignas(16) TridiagonalRow {
  double lower;
  double diagonal;
  double upper;
  double pin;  // stands in for an eigenvalue of exactly zero, whose system would be singular
};

/// An unknown as constant + below * (the unknown below its segment) + above * (the unknown above).
template <class Value>
struct Affine {
  Value constant;
  double below;
  double above;
};

/// `f`, where the unknown above is itself `g`.
template <class Value>
HALOCLINE_HD Affine<Value> with_above(const Affine<Value>& f, const Affine<Value>& g) {
  return {f.constant + f.above * g.constant, f.below + f.above * g.below, f.above * g.above};
}

/// `f`, where the unknown below is itself `g`.
template <class Value>
HALOCLINE_HD Affine<Value> with_below(const Affine<Value>& f, const Affine<Value>& g) {
  return {f.constant + f.below * g.constant, f.below * g.below, f.above + f.below * g.above};
}

/// One step of Gaussian elimination: the unknown of `row`, given that of the row before.
template <class Value>
HALOCLINE_HD Affine<Value> eliminate(const Affine<Value>& previous, const TridiagonalRow& row, double eigenvalue,
                                     Value rhs) {
  const double inv_pivot =
      reciprocal(row.diagonal + (eigenvalue == 0 ? row.pin : eigenvalue) + row.lower * previous.above);
  return {inv_pivot * (rhs + -row.lower * previous.constant), -inv_pivot * row.lower * previous.below,
          -inv_pivot * row.upper};
}

/// The first unknown of an upper segment, in terms of the neighbours that it and the lower segment have together.
template <class Value>
HALOCLINE_HD Affine<Value> junction(const Affine<Value>& lower_last, const Affine<Value>& upper_first) {
  const double gain = reciprocal(1 - lower_last.above * upper_first.below);
  return {gain * (upper_first.constant + upper_first.below * lower_last.constant),
          gain * upper_first.below * lower_last.below, gain * upper_first.above};
}

template <class Value>
struct Neighbours {
  Value below;
  Value above;
};

template <class Value>
struct Segment {
  Affine<Value> first;
  Affine<Value> last;

  /// With no rows, each neighbour faces the other.
  HALOCLINE_HD static Segment empty() { return {{{}, 0, 1}, {{}, 1, 0}}; }

  HALOCLINE_HD void append(const TridiagonalRow& row, double eigenvalue, Value rhs) {
    last = eliminate(last, row, eigenvalue, rhs);
    first = with_above(first, last);
  }

  /// The neighbours of a segment that is a whole ring: its own two ends.
  HALOCLINE_HD Neighbours<Value> closed() const {
    const double inv_determinant = 1 / ((1 - first.above) * (1 - last.below) - first.below * last.above);
    return {inv_determinant * ((1 - first.above) * last.constant + last.above * first.constant),
            inv_determinant * ((1 - last.below) * first.constant + first.below * last.constant)};
  }
};

/// Makes `lower` the two segments together, and `upper` their seam: the first unknown above it and the last below.
template <class Value>
HALOCLINE_HD void weld(Segment<Value>& lower, Segment<Value>& upper) {
  const Affine<Value> above_seam = junction(lower.last, upper.first);
  const Affine<Value> below_seam = with_above(lower.last, above_seam);
  lower = {with_above(lower.first, above_seam), with_below(upper.last, below_seam)};
  upper = {above_seam, below_seam};
}

/// Turns the neighbours of two welded segments, in `lower`, into those of each.
template <class Value>
HALOCLINE_HD void part(const Segment<Value>& seam, Neighbours<Value>& lower, Neighbours<Value>& upper) {
  const Neighbours<Value> outer = lower;
  const auto value = [&](const Affine<Value>& f) { return f.constant + f.below * outer.below + f.above * outer.above; };
  upper = {value(seam.last), outer.above};
  lower.above = value(seam.first);
}

}  // namespace halocline
