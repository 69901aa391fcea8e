#include "solver/flow/setup.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace halocline {

double coefficient_of(const Case& setup, int component) {
  return component == Temperature ? setup.fluid.diffusivity.value_or(0) : setup.fluid.viscosity;
}

double buoyancy_of(const Case& setup) {
  const Vec3& buoyancy = setup.fluid.buoyancy;
  return std::hypot(buoyancy[X], buoyancy[Y], buoyancy[Z]);
}

template <class Real>
Physics<Real> physics_of(const Case& setup, Implicit implicit) {
  Physics<Real> physics{.explicit_part = {},
                        .implicit_part = {},
                        .fastest = {},
                        .buoyancy = rounded<Real>(setup.fluid.buoyancy),
                        .unopposed = {}};
  for (const int d : {X, Y, Z}) {
    Diffusion<Real>& part = covers(implicit, d) ? physics.implicit_part : physics.explicit_part;
    part.viscosity[d] = static_cast<Real>(coefficient_of(setup, d));
    part.diffusivity[d] = static_cast<Real>(coefficient_of(setup, Temperature));
    physics.fastest[d] = std::max(physics.explicit_part.viscosity[d], physics.explicit_part.diffusivity[d]);
    const bool is_free = setup.grid.axes[d].periodic ? !setup.fluid.bulk_velocity[d] : setup.outlets().size() > 1;
    if (is_free && physics.buoyancy[d] != 0) {
      physics.unopposed[d] = static_cast<Real>(std::abs(setup.fluid.buoyancy[d]) / buoyancy_of(setup));
    }
  }
  return physics;
}

template Physics<float> physics_of(const Case&, Implicit);
template Physics<double> physics_of(const Case&, Implicit);

double rate_per_speed(const Grid& grid, int component, std::optional<Face> face) {
  if (component == Temperature || grid.axes[component].is_flat()) return 0;
  const Axis& axis = grid.axes[component];
  // What an inlet does further in shows at once, through the projection.
  return 1 / advection_limit / (face && face->axis == component ? axis.end_width(face->end) : axis.min_width());
}

double squared_rate_per_force(const Grid& grid, int component) {
  return grid.axes[component].is_flat() ? 0 : 1 / grid.axes[component].min_width();
}

double viscous_speed(const Case& setup, Face outlet) {
  double width = unlimited;
  for (const Face side : setup.grid.faces()) {
    if (side.axis != outlet.axis) width = std::min(width, setup.grid.axes[side.axis].length());
  }
  return 2 * std::numbers::pi * setup.fluid.viscosity / width;
}

StepRule step_rule(const Case& setup, Implicit implicit, double driven_rate) {
  StepRule rule = setup.time.rule(driven_rate);
  double longest = 0;
  for (const int d : setup.grid.named_axes()) {
    const double bulk_speed = std::abs(setup.fluid.bulk_velocity[d].value_or(0));
    rule.min_rate = std::max(rule.min_rate, bulk_speed * rate_per_speed(setup.grid, d));
    if (covers(implicit, d)) longest = std::max(longest, setup.grid.axes[d].length());
  }
  if (longest == 0) return rule;
  // Implicit diffusion is stable at any dt, but must still follow the decay of its slowest mode.
  constexpr double steps_per_decay = 10;
  const double coefficient = std::max(coefficient_of(setup, X), coefficient_of(setup, Temperature));
  rule.min_rate = std::max(rule.min_rate, steps_per_decay * coefficient * std::pow(std::numbers::pi / longest, 2));
  return rule;
}

}  // namespace halocline
