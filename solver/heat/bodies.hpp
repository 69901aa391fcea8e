#pragma once

#include "kernels/heat/body_ops.hpp"
#include "solver/multigrid/multigrid.hpp"

namespace halocline {

/// The connected bodies of a steady solid. One that no face ties to a temperature floats. Every call is collective.
template <class Backend>
class Bodies {
 public:
  /// Its calls work in the two fields, but `centre` keeps the temperature.
  Bodies(HeatSlab<Backend>& solid, const Multigrid<Backend>& multigrid, double* temperature, double* spare)
      : solid_(solid), multigrid_(multigrid), temperature_(temperature), spare_(spare) {}

  /// The part of the box in those that join the two faces of an axis.
  double percolating_part(int axis) const {
    sum(Weigh::contact, temperature_, {axis, 0});
    sum(Weigh::contact, spare_, {axis, 1});
    Reduction<Backend, MeasureOverlap::Totals> volume(solid_.link);
    for_each_cell(solid_.backend, solid_.body.grid, MeasureOverlap{temperature_, spare_}, volume.mine());
    return volume.total().value[0] / solid_.setup.grid.volume();
  }

  /// Gives each the one temperature at which its heat balances, which is the answer for an island or a dead end.
  /// Returns the largest part of a floating body's sources that is in `excess`. Throws BadInput if that is too much.
  double level() {
    double* const sinks = spare_;
    double* const supplies = temperature_;
    sum(Weigh::sink, sinks);
    sum(Weigh::gross_supply, supplies);
    const double part = measure_floating(sinks, supplies, supplies).value[0] > 0 ? find_excess(sinks, supplies) : 0;
    sum(Weigh::supply, supplies);
    for_each(solid_.backend, solid_.cells(), AddQuotient{0, temperature_, 1, supplies, sinks});
    return part;
  }

  /// Per unit volume. Null where no floating body has a source.
  const double* excess() const { return floating_ ? (*floating_)[0] : nullptr; }

  /// Gives each floating body a mean of zero. One with no source has never left zero.
  void centre() const {
    if (!floating_) return;
    sum(Weigh::moment, spare_);
    for_each(solid_.backend, solid_.cells(), AddQuotient{1, temperature_, -1, spare_, (*floating_)[1]});
  }

 private:
  void sum(Weigh::Amount amount, double* out, Face face = {}) const {
    for_each(solid_.backend, solid_.cells(), Weigh{solid_.body, amount, out, face, temperature_});
    multigrid_.sum_over_bodies(out);
  }

  MeasureFloating::Totals measure_floating(const double* sinks, const double* net, const double* gross) const {
    Reduction<Backend, MeasureFloating::Totals> worst(solid_.link);
    for_each(solid_.backend, solid_.cells(), MeasureFloating{sinks, net, gross}, worst.mine());
    return worst.total();
  }

  double find_excess(const double* sinks, const double* gross) {
    floating_.emplace(solid_.backend, solid_.layout, 2);
    double* const net = (*floating_)[0];
    double* const volumes = (*floating_)[1];
    sum(Weigh::supply, net);
    const auto [imbalance, part] = measure_floating(sinks, net, gross).value;
    require_balance(solid_.setup, imbalance, part);
    sum(Weigh::extent, volumes);
    for_each(solid_.backend, solid_.cells(), ClearWherePositive{sinks, volumes});
    for_each(solid_.backend, solid_.cells(), AddQuotient{0, net, 1, net, volumes});
    return part;
  }

  HeatSlab<Backend>& solid_;
  const Multigrid<Backend>& multigrid_;
  double* temperature_;
  double* spare_;
  std::optional<FieldSet<Backend, double>> floating_;  // the excess, and the body's volume or else 0
};

}  // namespace halocline
