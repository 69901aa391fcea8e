#include "solver/flow/fluxes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <lapacke.h>

#include <algorithm>
#include <cmath>

#include "comm/world.hpp"
#include "solver/grid/points.hpp"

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
  const int a = face.axis == X ? Y : X;
  const int b = face.axis == Z ? Y : Z;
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

// The gradient of the plane means across a face is the source below it. Summing by parts, the mean at the high end less
// that of the box is the integral of that gradient times the part of the axis below the face.
std::vector<double> moment_weights(const Grid& grid, Face face) {
  const Axis& axis = grid.axes[face.axis];
  std::vector<double> weights(axis.cells());
  double mean = 0;
  for (int i = axis.cells() - 2; i >= 0; --i) {
    const double below = (axis.position(i, true) - axis.faces.front()) / axis.length();
    weights[i] = weights[i + 1] + axis.gap(i) * (below + face.end - 1) / grid.area(face);
    mean += weights[i] * axis.width(i) / axis.length();
  }
  for (double& weight : weights) weight -= mean;
  return weights;
}

// The unknowns are the outlets' shifts, and the one value that the moments of all outlets take with them. A shift adds
// to the moments of its own axis alone, since the weights have no mean.
OutletResponse outlet_response(const Case& setup) {
  const Grid& grid = setup.grid;
  const std::vector<Face> outlets = setup.outlets();
  const auto count = static_cast<int>(outlets.size());
  const int size = count + 1;
  constexpr int pitch = face_count + 1;
  std::vector<std::array<double, pitch>> matrix(size);
  std::vector<std::array<double, pitch>> sides(size);  // by moment, and then the net flux
  // These bring the rows to one scale.
  double length = 0;
  double area = 0;
  for (const Face face : outlets) length += grid.axes[face.axis].length(), area += grid.area(face);

  for (int row = 0; row < count; ++row) {
    const Face face = outlets[row];
    const std::vector<double> weights = moment_weights(grid, face);
    for (int column = 0; column < count; ++column) {
      if (outlets[column].axis != face.axis) continue;
      matrix[row][column] = (outlets[column].end == 0 ? weights.front() : weights.back()) * grid.area(face) / length;
    }
    sides[row][face.index()] = -1 / length;
    matrix[row][count] = 1;
    matrix[count][row] = grid.area(face) / area;
  }
  sides[count].back() = -1 / area;

  // Least squares, since nothing tells apart the two ends of an axis of one cell.
  std::vector<double> singular_values(size);
  int rank = 0;
  const int status = LAPACKE_dgelss(LAPACK_ROW_MAJOR, size, size, pitch, matrix.front().data(), pitch,
                                    sides.front().data(), pitch, singular_values.data(), 1e-13, &rank);
  if (status != 0) {
    throw std::runtime_error(fmt::format("LAPACK could not balance the outlets: dgelss returned {}", status));
  }
  OutletResponse response;
  for (int row = 0; row < count; ++row) {
    std::copy_n(sides[row].begin(), face_count, response.to_moment[outlets[row].index()].begin());
    response.to_flux[outlets[row].index()] = sides[row].back();
  }
  return response;
}

}  // namespace halocline
