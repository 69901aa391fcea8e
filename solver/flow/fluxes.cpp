#include "solver/flow/fluxes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "comm/errors.hpp"
#include "solver/grid/sampling.hpp"

namespace halocline {
namespace {

struct SampledFlux {
  double net = 0;  // out of the box
  double gross = 0;
  double error = 0;  // a bound, from how far the midpoint and trapezoid rules differ in each cell
};

void add_flux(const Case& setup, Face face, double time, SampledFlux& flux) {
  const Grid& grid = setup.grid;
  const Formula& formula = setup.condition(face).values[face.axis];
  const Points points(grid, face.axis, face);
  const int a = fast_axis(face.axis);
  const int b = slow_axis(face.axis);
  std::vector<double> middles(Index{points.count(a)} * points.count(b));
  sample(formula, grid, points, time)({0, points.count(Z)}, middles);

  Formula::Evaluator evaluate(formula);
  Variables at{0, 0, 0, time};
  at[face.axis] = points.coordinates[face.axis].front();
  for (int j = 0; j < points.count(b); ++j) {
    for (int i = 0; i < points.count(a); ++i) {
      const double middle = middles[Index{j} * points.count(a) + i];
      double excess = 0;
      for (int corner = 0; corner < 4; ++corner) {
        at[a] = grid.axes[a].faces[i + corner % 2];
        at[b] = grid.axes[b].faces[j + corner / 2];
        if (const double value = evaluate(at); std::isfinite(value)) excess += (value - middle) / 4;
      }
      const double area = grid.axes[a].width(i) * grid.axes[b].width(j);
      flux.net += face.outward() * middle * area;
      flux.gross += std::abs(middle) * area;
      flux.error += std::abs(excess) * area;
    }
  }
}

}  // namespace

bool has_changing_given_fluxes(const Case& setup) {
  return setup.outlets().empty() && std::ranges::any_of(setup.grid.faces(), [&](Face face) {
           return setup.condition(face).values[face.axis].varies_in_time();
         });
}

FluxTolerance require_exit(const Case& setup) {
  if (!setup.outlets().empty()) return {};
  constexpr double round_off = 1e-10;
  const double horizon = setup.time.end < unlimited ? setup.time.end : 0;
  const auto parts = has_changing_given_fluxes(setup) ? std::vector{0.0, 0.1459, 0.618, 0.9443} : std::vector{0.0};
  // The times between these may be sampled worse.
  FluxTolerance tolerance{0.01, 0};
  std::vector<SampledFlux> fluxes(parts.size());
  for (std::size_t n = 0; n < parts.size(); ++n) {
    for (const Face face : setup.open_faces()) add_flux(setup, face, parts[n] * horizon, fluxes[n]);
    if (fluxes[n].gross > 0) tolerance.relative = std::max(tolerance.relative, 2 * fluxes[n].error / fluxes[n].gross);
    tolerance.absolute = std::max(tolerance.absolute, round_off * fluxes[n].gross);
  }
  for (std::size_t n = 0; n < parts.size(); ++n) {
    // An inflow alone has no exit, however coarse its sampling.
    const double allowed = std::min(fluxes[n].error, fluxes[n].gross / 2) + tolerance.absolute;
    if (std::abs(fluxes[n].net) > allowed) throw BadInput(describe_leak(setup, fluxes[n].net, parts[n] * horizon));
  }
  tolerance.relative = std::min(tolerance.relative, 0.5);
  return tolerance;
}

std::string describe_leak(const Case& setup, double net_flux, double time) {
  std::vector<std::string> keys;
  for (const Face face : setup.open_faces()) keys.push_back("boundary." + setup.grid.face_name(face));
  return fmt::format(
      "the velocity on {} gives a net {} of {:.4g}{} that has nowhere to {}. The fluid is incompressible: make a face "
      "\"outflow\", or balance the fluxes",
      fmt::join(keys, " and "), net_flux < 0 ? "inflow" : "outflow", std::abs(net_flux),
      has_changing_given_fluxes(setup) ? fmt::format(" at t = {:g}", time) : "", net_flux < 0 ? "leave" : "come from");
}

}  // namespace halocline
