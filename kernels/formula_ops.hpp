// Operations that sample formulas. See kernels/loops.hpp for the protocol.
#pragma once

#include "kernels/grid_view.hpp"
#include "kernels/program.hpp"

namespace halocline {

template <class Backend>
inline constexpr int formula_lanes = std::is_same_v<Backend, Cpu> ? 32 : 2;

/// A part of a formula that varies with the time and along one axis, and with nothing else.
struct FormulaPart {
  Program program;
  int axis;
};

/// The values of a formula's parts on the axes of a tensor product of points.
struct PartTables {
  static constexpr int samples_of_rate = 4;

  const FormulaPart* parts;
  int part_count;
  Cell counts;
  double interval;  // where not zero, the formula's rate of change is wanted, from samples this far apart
  double* values;   // [sample][part][point]

  HALOCLINE_HD int samples() const { return interval == 0 ? 1 : samples_of_rate; }
  /// Lanes past the end of a row stay in its table.
  HALOCLINE_HD int pitch() const { return round_up(std::max({counts[X], counts[Y], counts[Z]}), formula_lanes<Cpu>); }
  HALOCLINE_HD Index size() const { return Index{samples()} * part_count * pitch(); }
  HALOCLINE_HD const double* table(int sample, int part) const {
    return values + Index{sample * part_count + part} * pitch();
  }
};

/// An item is one entry of the tables.
struct TabulateParts {
  PartTables tables;
  std::array<const double*, 3> coordinates;
  const double* time;

  HALOCLINE_HD void operator()(Index item) const {
    const Index row = item / tables.pitch();
    const Index point = item % tables.pitch();
    const auto [program, axis] = tables.parts[row % tables.part_count];
    if (point >= tables.counts[axis]) return;
    const Index sample = row / tables.part_count;
    const double along = coordinates[axis][point];
    tables.values[item] = program({along, along, along, *time + sample * tables.interval});
  }
};

/// Evaluates a formula from the tables of its parts, laid out as a field is. An item is `Width` points of one row.
template <class Real, int Width>
struct SampleFormula {
  Program of_parts;
  PartTables tables;
  Real* out;

  /// The axis of the rows, which on a face across x is not x.
  HALOCLINE_HD int along() const { return tables.counts[X] > 1 ? X : tables.counts[Y] > 1 ? Y : Z; }
  HALOCLINE_HD int items_along(int d) const { return ceil_div(tables.counts[d], d == along() ? Width : 1); }
  HALOCLINE_HD Index items() const { return Index{items_along(X)} * items_along(Y) * items_along(Z); }

  HALOCLINE_HD void operator()(Index item) const {
    const Index row = item / items_along(X);
    Cell first{static_cast<int>(item % items_along(X)), static_cast<int>(row % items_along(Y)),
               static_cast<int>(row / items_along(Y))};
    unrolled<3>([&](auto d) { first[d] *= d == along() ? Width : 1; });
    const std::array<double, PartTables::samples_of_rate> one_sided{-11.0 / 6, 3, -1.5, 1.0 / 3};  // of third order
    Lanes<Width> value{};
    for (int m = 0; m < tables.samples(); ++m) {
      const Lanes<Width> sampled = of_parts.run<Width>([&](int part) { return lanes_of(m, part, first); });
      const double weight = tables.interval == 0 ? 1 : one_sided[m] / tables.interval;
      for (int n = 0; n < Width; ++n) value[n] += weight * sampled[n];
    }
    Real* const start = out + (Index{first[Z]} * tables.counts[Y] + first[Y]) * tables.counts[X] + first[X];
    const int points = pick(tables.counts, along()) - pick(first, along());
    for (int n = 0; n < Width; ++n) {
      if (n < points) start[n] = static_cast<Real>(value[n]);
    }
  }

 private:
  /// A run-time index would take the cell out of a GPU's registers.
  HALOCLINE_HD static int pick(const Cell& cell, int d) { return d == X ? cell[X] : d == Y ? cell[Y] : cell[Z]; }

  HALOCLINE_HD Lanes<Width> lanes_of(int sample, int part, const Cell& first) const {
    const int axis = tables.parts[part].axis;
    const double* values = tables.table(sample, part) + pick(first, axis);
    Lanes<Width> lanes;
    for (int n = 0; n < Width; ++n) lanes[n] = axis == along() ? values[n] : *values;
    return lanes;
  }
};

}  // namespace halocline
