#pragma once

#include "comm/halos.hpp"
#include "kernels/heat/step_ops.hpp"
#include "kernels/heat/uniform_steps.hpp"
#include "solver/grid/slab_grid.hpp"
#include "solver/heat/material.hpp"
#include "solver/heat/walls.hpp"

namespace halocline {

/// One rank's part of a solid, and what all the methods that work on it share. It has no temperature of its own.
template <class Backend>
struct HeatSlab {
  HeatSlab(Link<Backend>& ranks, const Case& heat_case) : link(ranks), setup(heat_case) {
    body.grid = grid.view();
    material.describe(body);
    walls.describe(body);
  }

  const World& world() const { return link.world(); }
  Index cells() const { return layout.points(); }

  /// Sweeps the whole slab, and hides the exchange of the field's halo behind its interior.
  template <class Op>
  void conduct(typename Op::Stored* field, const Op& op, typename Op::Totals* totals = nullptr) {
    Halos<Backend, typename Op::Stored>(link, slab, setup.grid.plane_size())
        .overlap({{field}}, [&](Range planes) { halocline::conduct(backend, body, field, op, planes, totals); }, {});
  }

  /// The same for one pass of several steps. A short pass has as deep a halo, so that the content is summed in one
  /// order.
  template <class Step, class Real>
  void take_steps(const Step& step, int steps, Real* from, Real* to, HeatContent* content) {
    const auto sweep = [&](Range planes) { halocline::take_steps(backend, step, steps, from, to, planes, content); };
    Halos<Backend, Real> halos(link, slab, setup.grid.plane_size());
    in_phase(backend, "step", [&] { halos.overlap({{from}, steps_per_pass, steps_per_pass}, sweep, {}); });
  }

  PassGrid pass_grid() const {
    const auto& axis = body.grid.axis;
    return {{axis[X], axis[Y], axis[Z]}, setup.grid.volume() / static_cast<double>(setup.grid.cells())};
  }

  Link<Backend>& link;
  const Case& setup;
  Backend& backend = link.backend();
  Slab slab = setup.grid.slab(world().rank(), world().size());
  int steps_per_pass = halocline::steps_per_pass(setup, world().size());
  FieldLayout layout = heat_layout(setup, slab, world().size());
  SlabGrid<Backend, double> grid{backend, setup.grid, slab};
  Material<Backend> material{backend, world(), setup, slab};
  SolidWalls<Backend> walls{backend, world(), setup, slab, steps_per_pass};
  Conductor body{};
  Buffer<Backend, HeatControl> control_buffer{backend, std::vector<HeatControl>(1)};
  HeatControl* control = control_buffer.data();
};

}  // namespace halocline
