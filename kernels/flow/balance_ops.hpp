// Makes the fluxes through the open faces add up to zero. See kernels/loops.hpp for the protocol.
#pragma once

#include "kernels/flow/outlet_ops.hpp"

namespace halocline {

using FaceSums = Tallies<Tally<2, 0>, face_count>;

HALOCLINE_HD Tally<2, 0> sum_of(const FaceSums& sums) {
  Tally<2, 0> total;
  for (const auto& part : sums.part) total.add(part);
  return total;
}

/// The shift of each outlet as a linear function of the net flux, and of each face's PressureMoments.
struct OutletResponse {
  FaceValues to_flux{};
  std::array<FaceValues, face_count> to_moment{};
};

/// Finds the shifts that leave no net flux, and all outlets at the pressure of one reservoir. What flows back in starts
/// from rest there; else it would bring in energy, and a draught between two outlets would grow without bound.
struct BalanceOutlets {
  OpenControl* open;
  const FlowControl* control;
  GatheredTally<FaceSums> fluxes;
  GatheredTally<Tally<face_count, 0>> moments;
  OutletResponse response;
  Purpose purpose;

  HALOCLINE_HD void operator()(Index /*item*/) const {
    const double net = sum_of(fluxes.take()).value[0];
    FaceValues moment = moments.take().value;
    for (int f = 0; f < face_count; ++f) {
      moment[f] += purpose.is_of_velocity() ? open->outlet[f].head_impulse : open->outlet[f].head;
    }
    for (int f = 0; f < face_count; ++f) {
      Outlet& outlet = open->outlet[f];
      outlet.shift = response.to_flux[f] * net;
      for (int g = 0; g < face_count; ++g) outlet.shift += response.to_moment[f][g] * moment[g];
      purpose.update(outlet.acceleration, outlet.shift, *control);
    }
  }
};

/// Without an outlet, given fluxes that balance as formulas still miss by the error of sampling them.
struct BalanceGivenFluxes {
  OpenControl* open;
  const FlowControl* control;
  GatheredTally<FaceSums> fluxes;
  double tolerance;  // as a part of the sum of magnitudes
  double negligible;
  Purpose purpose;

  HALOCLINE_HD void operator()(Index /*item*/) const {
    const auto [net, gross] = sum_of(fluxes.take()).value;
    open->excess = gross > 0 ? net / gross : 0;
    if (purpose.is_of_velocity() && open->leak == 0 && std::abs(net) > tolerance * gross + negligible) {
      open->leak = net;
      open->leak_time = control->clock.time;
    }
  }
};

/// Applies either balance, to a face's velocity and to the divergence beside it. An excess is taken in proportion, so
/// that the closed part of a face stays closed.
template <class Real>
struct CorrectFlux {
  GridView<Real> grid;
  Face face;
  const OpenControl* open;
  double* velocity;
  Real* divergence;  // may be null

  HALOCLINE_HD void operator()(Index point) const {
    const double outward = open->outlet[face.index()].shift - open->excess * std::abs(velocity[point]);
    velocity[point] += face.outward() * outward;
    if (divergence == nullptr) return;
    const Cell cell = grid.cell_beside(face, point);
    divergence[grid.offset(cell)] += static_cast<Real>(outward * grid.axis[face.axis].inv_width[cell[face.axis]]);
  }
};

}  // namespace halocline
