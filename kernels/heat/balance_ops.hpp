// The balance of heat that a steady solve or an implicit stage must strike, and when it has.
#pragma once

#include <cfloat>

#include "kernels/field_ops.hpp"
#include "kernels/heat/conduct.hpp"
#include "kernels/network/cycle_ops.hpp"

namespace halocline {

struct Convergence {
  /// What rounding the temperature to its last bit may leave of a residual, relative to its terms, with a margin.
  static constexpr double round_off = 16 * DBL_EPSILON;

  double reference = 0;  // the norm of the first residual
  double unit = 1;       // of temperature in the cycles, whose range is a float's
  Search search;
  double residual = 1;
  double imbalance = 1;
  double error = 1;  // the largest of the measures, or else the round-off that explains them
  int iterations = 0;
  int goes_on = 1;
};

/// The heat that each cell gains, from the temperature itself: no recurrence can drift away from it.
/// A float goes to a cycle, and a double to the direct solver, each scaled as it needs.
template <class Out>
struct Residual {
  enum Entry { square, term_square, net, gross, power, noise, hottest, largest };
  using Stored = double;
  using Real = double;
  using Totals = Tally<6, 2>;
  static constexpr bool is_driven = true;

  const Convergence* convergence;
  Out* out;
  /// Where an implicit stage starts from. In a steady solve, it adds to `excess`.
  OptionalField<double> other;
  double excess = 0;       // of the sources, per unit volume
  double resistivity = 0;  // for the direct solver

  HALOCLINE_HD double load(Index at) const { return other.presence * read_only(other.values + at); }
  HALOCLINE_HD void prefetch(Index at) const { halocline::prefetch(other.values + at); }

  HALOCLINE_HD Totals operator()(const CellHeat<double>& cell, double loaded) const {
    const double stored =
        cell.hold * (loaded - cell.value) - (loaded + excess) * cell.volume * (cell.hold > 0 ? 0.0 : 1.0);
    const double external = cell.walls.inflow + cell.source + stored;
    const double residual = cell.inflow + external;
    const double term = cell.diagonal() * cell.value;
    // Zero where the diagonal is. A factor vectorises where a branch would not.
    const double share = reciprocal(cell.diagonal() + 1e-290);
    const double change = residual * (cell.diagonal() * share * share);
    if constexpr (std::is_same_v<Out, float>) {
      out[cell.at] = static_cast<float>(change * reciprocal(read_only(&convergence->unit)));
    } else {
      out[cell.at] =
          cell.hold > 0 ? residual * reciprocal(cell.hold) : -resistivity * residual * reciprocal(cell.volume);
    }
    return {{residual * residual, term * term, external, cell.walls.gross + std::abs(cell.source) + std::abs(stored),
             residual * cell.value, term * cell.value, std::abs(cell.value), std::abs(change)}};
  }
};

using ResidualTally = Residual<float>::Totals;

struct BeginSolve {
  GatheredTally<ResidualTally> residual;
  Convergence* convergence;

  HALOCLINE_HD void operator()(Index /*item*/) const {
    const auto totals = residual.take().value;
    *convergence = {};
    convergence->reference = std::sqrt(totals[Residual<float>::square]);
    convergence->unit = std::max(totals[Residual<float>::largest], 1e-200);
  }
};

/// After each iteration.
struct Judge {
  GatheredTally<ResidualTally> residual;
  Convergence* convergence;
  double tolerance;
  int max_iterations;

  HALOCLINE_HD void operator()(Index /*item*/) const {
    const auto [square, term_square, net, gross, power, noise, hottest, largest] = residual.take().value;
    const auto ratio = [](double part, double whole) { return whole == 0 ? 0 : part / whole; };
    Convergence& now = *convergence;
    const double gain = now.search.gain() * now.unit * now.unit;
    now.residual = ratio(std::sqrt(square), now.reference);
    // Heat in equals heat out in any symmetric state. The energy that is still unaccounted for bounds a flux's error.
    now.imbalance = ratio(std::abs(net) + ratio(std::abs(power) + gain, hottest), gross / 2);
    // A poor conductor hardly counts in either, so each cell is also held to its own scale.
    now.error = max_or_nan(max_or_nan(now.residual, now.imbalance), ratio(largest, hottest));
    // In a good conductor the last bit of a temperature carries much heat, which may hide a smooth error but not its
    // energy.
    const bool is_exact = std::sqrt(square) <= Convergence::round_off * std::sqrt(term_square) &&
                          gain <= DBL_EPSILON * DBL_EPSILON * noise && std::isfinite(noise);
    if (is_exact && !(now.error < Convergence::round_off)) now.error = Convergence::round_off;
    now.goes_on = ++now.iterations < max_iterations && now.error >= tolerance && !is_exact;
  }
};

/// A step of conjugate gradients.
struct Descend {
  const Convergence* convergence;
  const float* proposal;
  double* direction;
  double* temperature;

  HALOCLINE_HD void operator()(Index at) const {
    const double last = direction[at];
    const double next = proposal[at] + read_only(&convergence->search.turn) * last;
    if (next == 0 && last == 0) return;  // as in every insulator
    direction[at] = next;
    temperature[at] += read_only(&convergence->search.length) * read_only(&convergence->unit) * next;
  }
};

struct AddField {
  const double* change;
  double* field;

  HALOCLINE_HD void operator()(Index at) const { field[at] += change[at]; }
};

}  // namespace halocline
