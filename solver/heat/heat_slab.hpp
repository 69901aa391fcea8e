#pragma once

#include "comm/halos.hpp"
#include "kernels/heat/step_ops.hpp"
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

  Link<Backend>& link;
  const Case& setup;
  Backend& backend = link.backend();
  Slab slab = setup.grid.slab(world().rank(), world().size());
  FieldLayout layout = heat_layout(setup, slab);
  SlabGrid<Backend, double> grid{backend, setup.grid, slab};
  Material<Backend> material{backend, world(), setup, slab};
  SolidWalls<Backend> walls{backend, world(), setup, slab};
  Conductor body{};
  Buffer<Backend, HeatControl> control_buffer{backend, std::vector<HeatControl>(1)};
  HeatControl* control = control_buffer.data();
};

}  // namespace halocline
