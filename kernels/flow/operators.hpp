// The discrete operators of a flow, for one cell and its three upper faces.
#pragma once

#include <cmath>

#include "kernels/flow/flow_view.hpp"

namespace halocline {

/// Coefficients by axis, so that a part of the diffusion can be implicit.
template <class Real>
struct Diffusion {
  Vec<Real> viscosity;
  Vec<Real> diffusivity;

  HALOCLINE_HD Real of(int component, int axis) const {
    return component == Temperature ? diffusivity[axis] : viscosity[axis];
  }
};

/// The line of three values along axis D around component C, which is on a face of that axis or else at a centre.
template <int C, int D, class Real>
struct Line {
  Real rise_below;
  Real rise_above;
  Real inv_distance_below;
  Real inv_distance_above;
  Real inv_length;  // of the control volume

  HALOCLINE_HD Line(const Neighbourhood<Real>& u, const Spacings<Real>& h)
      : rise_below(u(C) - u(C, -unit(D))),
        rise_above(u(C, unit(D)) - u(C)),
        inv_distance_below(C == D ? h[D].inv_width : h[D].inv_previous_gap),
        inv_distance_above(C == D ? h[D].inv_next_width : h[D].inv_gap),
        inv_length(C == D ? h[D].inv_gap : h[D].inv_width) {}
};

/// Half the velocity along D through the lower (1) or upper (0) side of component C's control volume.
///
/// That of a velocity is half of each cell beside its face, and its carriers are those cells' own fluxes, weighted by
/// width. It is then free of divergence when they are.
template <int C, int D, int Lower, class Real>
HALOCLINE_HD Real half_carrier(const Neighbourhood<Real>& u, const Spacings<Real>& h) {
  constexpr Offset back = Lower == 1 ? unit(D) : Offset{};
  if constexpr (C == Temperature) {
    return u(D, -back) / 2;
  } else if constexpr (C == D) {
    return (u(D, -back) + u(D, unit(D) - back)) / 4;
  } else {
    const Real own_share = h[C].width * h[C].inv_gap / 4;
    return own_share * u(D, -back) + (Real{0.5} - own_share) * u(D, unit(C) - back);
  }
}

/// div(coefficient grad q) - div(u q) for component C.
///
/// Carriers without divergence let the flux form be written with differences. The carried value is a plain mean on any
/// grid, so advection conserves the kinetic energy, and the temperature and its square.
template <int C, class Real>
HALOCLINE_HD Real transport(const Neighbourhood<Real>& u, const Spacings<Real>& h, const Diffusion<Real>& diffusion) {
  Real sum = 0;
  unrolled<3>([&](auto d) {
    const Line<C, d, Real> line(u, h);
    const Real above = diffusion.of(C, d) * line.inv_distance_above - half_carrier<C, d, 0>(u, h);
    const Real below = diffusion.of(C, d) * line.inv_distance_below + half_carrier<C, d, 1>(u, h);
    sum += line.inv_length * (above * line.rise_above - below * line.rise_below);
  });
  return sum;
}

/// div(coefficient grad q) alone.
template <int C, class Real>
HALOCLINE_HD Real spreading(const Neighbourhood<Real>& u, const Spacings<Real>& h, const Diffusion<Real>& diffusion) {
  Real sum = 0;
  unrolled<3>([&](auto d) {
    const Line<C, d, Real> line(u, h);
    sum += diffusion.of(C, d) * line.inv_length *
           (line.inv_distance_above * line.rise_above - line.inv_distance_below * line.rise_below);
  });
  return sum;
}

template <class Real>
HALOCLINE_HD Real divergence(const Vec<Real>& lower_faces, const Vec<Real>& upper_faces, const Spacings<Real>& h) {
  Real sum = 0;
  unrolled<3>([&](auto d) { sum += (upper_faces[d] - lower_faces[d]) * h[d].inv_width; });
  return sum;
}

template <class Real>
HALOCLINE_HD Vec<Real> upper_faces(const Neighbourhood<Real>& u) {
  return {u(X), u(Y), u(Z)};
}

template <class Real>
HALOCLINE_HD Vec<Real> lower_faces(const Neighbourhood<Real>& u) {
  return {u(X, -unit(X)), u(Y, -unit(Y)), u(Z, -unit(Z))};
}

template <class Real>
HALOCLINE_HD Vec<Real> at_centre(const Neighbourhood<Real>& u) {
  Vec<Real> mean;
  unrolled<3>([&](auto c) { mean[c] = (u(c, -unit(c)) + u(c)) / 2; });
  return mean;
}

/// [c][d] is the derivative of component c along d, at the cell's centre. Shear is the mean of that on four edges.
template <class Real>
HALOCLINE_HD Vec<Vec<Real>> velocity_gradient(const Neighbourhood<Real>& u, const Spacings<Real>& h) {
  Vec<Vec<Real>> gradient;
  unrolled<9>([&](auto n) {
    constexpr int c = n / 3;
    constexpr int d = n % 3;
    const auto both_faces = [&](Offset at) { return u(c, at) + u(c, at - unit(c)); };
    if constexpr (c == d) {
      gradient[c][d] = (u(c) - u(c, -unit(c))) * h[c].inv_width;
    } else {
      gradient[c][d] = ((both_faces(unit(d)) - both_faces({})) * h[d].inv_gap +
                        (both_faces({}) - both_faces(-unit(d))) * h[d].inv_previous_gap) /
                       4;
    }
  });
  return gradient;
}

/// The cell's mean of |grad u|^2. Times the viscosity, that is the energy that diffusion removes.
template <class Real>
HALOCLINE_HD Real squared_gradient(const Neighbourhood<Real>& u, const Spacings<Real>& h) {
  Real sum = 0;
  unrolled<3>([&](auto c) {
    const Real stretching = (u(c) - u(c, -unit(c))) * h[c].inv_width;
    sum += stretching * stretching;
    // Shear lies on the cell's edges.
    unrolled<4>([&](auto n) {
      constexpr int d = (decltype(c)::value + 1 + n / 2) % 3;
      constexpr Offset back = n % 2 == 1 ? unit(decltype(c)::value) : Offset{};
      const Real below = u(c, -back) - u(c, -unit(d) - back);
      const Real above = u(c, unit(d) - back) - u(c, -back);
      sum += h[d].inv_width / 4 * (above * above * h[d].inv_gap + below * below * h[d].inv_previous_gap);
    });
  });
  return sum;
}

/// The reciprocal of the largest stable dt in this cell: the stability region holds the line between its two limits.
template <class Real>
HALOCLINE_HD Real stability_rate(const Neighbourhood<Real>& u, const Spacings<Real>& h, const Vec<Real>& coefficient) {
  Real rate = 0;
  unrolled<3>([&](auto d) {
    const Real advection = (std::abs(u(d)) + std::abs(u(d, -unit(d)))) * static_cast<Real>(0.5 / advection_limit);
    const Real diffusion =
        coefficient[d] * (h[d].inv_gap + h[d].inv_previous_gap) * static_cast<Real>(2 / diffusion_limit);
    rate += (advection + diffusion) * h[d].inv_width;
  });
  return rate;
}

/// A bound on |grad T|. Times the buoyancy, it bounds the squared frequency of internal waves. Where no wall holds the
/// fluid, `unopposed` adds the temperature itself, which then accelerates it as a force does.
template <class Real>
HALOCLINE_HD Real steepness(const Neighbourhood<Real>& u, const Spacings<Real>& h, const Vec<Real>& unopposed) {
  Real sum = 0;
  unrolled<3>([&](auto d) {
    const Line<Temperature, d, Real> line(u, h);
    const Real rise = (std::abs(line.rise_below) + std::abs(line.rise_above)) / 2;
    sum += (rise + unopposed[d] * std::abs(u(Temperature))) * line.inv_length;
  });
  return sum;
}

}  // namespace halocline
