// What is asked of the connected bodies of a solid. An item is a cell.
#pragma once

#include "kernels/heat/conductor.hpp"

namespace halocline {

/// Writes one amount for each cell, to be summed over its body.
struct Weigh {
  enum Amount { sink, supply, gross_supply, extent, moment, contact };

  Conductor body;
  Amount amount;
  double* out;
  Face face{};                          // of a contact
  const double* temperature = nullptr;  // of a moment

  HALOCLINE_HD void operator()(Index at) const { out[at] = of(at, body.grid.cell_at(at)); }

 private:
  HALOCLINE_HD double of(Index at, Cell cell) const {
    if (amount == contact) {
      if (!body.touches(face, cell[face.axis])) return 0;
      const WallHeat<double> heat = body.wall_heat(face, cell, body.resistivity(at), 0);
      return heat.sink + heat.gross > 0 ? 1 : 0;
    }
    const double size = volume(body.grid.spacings(cell));
    if (amount == extent) return size;
    if (amount == moment) return size * temperature[at];
    const WallHeat<double> walls = body.wall_heat(cell, body.resistivity(at), 0.0);
    const double source = size * body.source(at, body.phases[body.phase[at]]);
    return amount == sink ? walls.sink : amount == supply ? walls.inflow + source : walls.gross + std::abs(source);
  }
};

/// The volume where both fields are positive.
struct MeasureOverlap {
  using Totals = Tally<1, 0>;

  const double* one;
  const double* other;

  HALOCLINE_HD Totals operator()(const GridView<double>& grid, const Spacings<double>& h, const Site& site) const {
    const Index at = grid.offset(site.cell);
    return {{one[at] > 0 && other[at] > 0 ? volume(h) : 0}};
  }
};

/// Among the bodies with no sink: the largest net supply, and the largest part that it is of the gross one.
struct MeasureFloating {
  using Totals = Tally<0, 2>;

  const double* sink;
  const double* supply;
  const double* gross_supply;

  HALOCLINE_HD Totals operator()(Index at) const {
    if (sink[at] > 0 || supply[at] == 0) return {};
    return {{std::abs(supply[at]), std::abs(supply[at] / gross_supply[at])}};
  }
};

/// out = kept * out + factor * numerator / denominator, where the quotient is 0 unless its denominator is positive.
struct AddQuotient {
  double kept;
  double* out;
  double factor;
  const double* numerator;
  const double* denominator;

  HALOCLINE_HD void operator()(Index at) const {
    out[at] = kept * out[at] + (denominator[at] > 0 ? factor * (numerator[at] / denominator[at]) : 0);
  }
};

struct ClearWherePositive {
  const double* condition;
  double* field;

  HALOCLINE_HD void operator()(Index at) const {
    if (condition[at] > 0) field[at] = 0;
  }
};

}  // namespace halocline
