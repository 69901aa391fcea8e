// Operations on any one field, cell by cell. See kernels/loops.hpp for the protocol.
#pragma once

#include <cmath>

#include "kernels/grid_view.hpp"
#include "kernels/tally.hpp"

namespace halocline {

/// A field that may be absent. `values` then points to any other: a load that depends on nothing vectorises.
template <class Real>
struct OptionalField {
  const Real* values;
  Real presence;  // 1 or 0

  HALOCLINE_HD Real value_or(Index cell, Real otherwise) const {
    return presence * read_only(values + cell) + (1 - presence) * otherwise;
  }
};

/// The volume integral of a field at the cell centres.
template <class Real>
struct Integral {
  using Totals = Tally<1, 0>;

  const Real* field;

  template <class Length>
  HALOCLINE_HD Totals operator()(const GridView<Length>& grid, const Spacings<Length>& h, const Site& site) const {
    return {{double{read_only(field + grid.offset(site.cell))} * volume(h)}};
  }
};

template <class Real>
struct AddConstant {
  using Totals = NoTally;

  Real* field;
  double constant;

  HALOCLINE_HD Totals operator()(const GridView<Real>& grid, const Spacings<Real>& /*h*/, const Site& site) const {
    Real& value = field[grid.offset(site.cell)];
    value = static_cast<Real>(value + constant);
    return {};
  }
};

/// Copies a field, and finds its largest difference from the copy before.
template <class Real>
struct KeepField {
  using Totals = Tally<0, 1>;

  const Real* field;
  Real* kept;

  template <class Length>
  HALOCLINE_HD Totals operator()(const GridView<Length>& grid, const Spacings<Length>& /*h*/, const Site& site) const {
    const Index here = grid.offset(site.cell);
    const Real value = read_only(field + here);
    const Real change = std::abs(value - kept[here]);
    kept[here] = value;
    return {{change}};
  }
};

/// Copies one value, or clears it, in its turn among the kernels.
template <class T>
struct Assign {
  T* to;
  const T* from;

  HALOCLINE_HD void operator()(Index /*item*/) const { *to = from != nullptr ? *from : T{}; }
};

/// What a probe finds in one of the cells around it.
struct Reading {
  double value;
  double weight;  // 0 where the cell has no value
};

/// An item is one cell, which may lie behind a wall.
template <class Reader>
struct ReadCells {
  Reader read;
  const Cell* cells;
  Reading* readings;

  HALOCLINE_HD void operator()(Index item) const { readings[item] = read(cells[item]); }
};

/// A field with no gradient at any wall.
template <class Real>
struct FieldReader {
  GridView<Real> grid;
  const Real* field;

  HALOCLINE_HD Reading operator()(Cell cell) const { return {field[grid.offset(grid.source(cell))], 1}; }
};

}  // namespace halocline
