// The discrete operators of the momentum equation, for one cell and its three upper faces.
#pragma once

#include <cmath>

#include "kernels/flow/velocity.hpp"

namespace halocline {

/// What crosses one side of a control volume: half the velocity that carries, and the inverse distance to the
/// neighbour on that side.
struct Side {
  double half_carrier;
  double inv_distance;
};

/// nu * laplace(u) - div(u u) for component C.
///
/// The control volume is half of each cell beside the face, and its carriers are those cells' own fluxes, weighted by
/// width. It is then free of divergence when they are, which lets the flux form be written with differences. The
/// carried value is a plain mean on any grid, so advection conserves kinetic energy.
template <int C>
HALOCLINE_HD double acceleration(const Neighbourhood& u, const Spacings& h, double viscosity) {
  const double own_share = 0.25 * h[C].width * h[C].inv_gap;
  const double next_share = 0.5 - own_share;
  double sum = 0;
  unrolled<3>([&](auto d) {
    const double above = u(C, unit(d));
    const double below = u(C, -unit(d));
    const auto net_flux = [&](Side high, Side low) {
      return (viscosity * high.inv_distance - high.half_carrier) * (above - u(C)) -
             (viscosity * low.inv_distance + low.half_carrier) * (u(C) - below);
    };
    if constexpr (d == C) {
      sum += h[d].inv_gap *
             net_flux({0.25 * (u(C) + above), h[d].inv_next_width}, {0.25 * (below + u(C)), h[d].inv_width});
    } else {
      sum += h[d].inv_width *
             net_flux({own_share * u(d) + next_share * u(d, unit(C)), h[d].inv_gap},
                      {own_share * u(d, -unit(d)) + next_share * u(d, unit(C) - unit(d)), h[d].inv_previous_gap});
    }
  });
  return sum;
}

HALOCLINE_HD double divergence(const Vec3& lower_faces, const Vec3& upper_faces, const Spacings& h) {
  double sum = 0;
  unrolled<3>([&](auto d) { sum += (upper_faces[d] - lower_faces[d]) * h[d].inv_width; });
  return sum;
}

HALOCLINE_HD Vec3 upper_faces(const Neighbourhood& u) { return {u(X), u(Y), u(Z)}; }
HALOCLINE_HD Vec3 lower_faces(const Neighbourhood& u) { return {u(X, -unit(X)), u(Y, -unit(Y)), u(Z, -unit(Z))}; }

/// The cell's part of the integral of |grad u|^2. Times the viscosity, that is the energy that diffusion removes.
HALOCLINE_HD double integrated_squared_gradient(const Neighbourhood& u, const Spacings& h) {
  double sum = 0;
  unrolled<3>([&](auto c) {
    unrolled<3>([&](auto d) {
      const double below = u(c) - u(c, -unit(d));
      const double above = u(c, unit(d)) - u(c);
      if (d == c) {
        sum += volume(h) * below * below * h[d].inv_width * h[d].inv_width;
      } else {
        sum += face_volume(h, c) * 0.5 * h[d].inv_width *
               (above * above * h[d].inv_gap + below * below * h[d].inv_previous_gap);
      }
    });
  });
  return sum;
}

/// How far the stability region of a third-order Runge-Kutta step reaches along each axis of the complex plane.
inline constexpr double advection_limit = 1.7320508075688772;
inline constexpr double diffusion_limit = 2.51;

/// The reciprocal of the largest stable dt in this cell: the region holds the line between those two points.
HALOCLINE_HD double stability_rate(const Neighbourhood& u, const Spacings& h, double viscosity) {
  double rate = 0;
  unrolled<3>([&](auto d) {
    const double advection = (std::abs(u(d)) + std::abs(u(d, -unit(d)))) * (0.5 / advection_limit);
    const double diffusion = viscosity * (h[d].inv_gap + h[d].inv_previous_gap) * (2 / diffusion_limit);
    rate += (advection + diffusion) * h[d].inv_width;
  });
  return rate;
}

}  // namespace halocline
