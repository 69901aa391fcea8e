#pragma once

#include "comm/halos.hpp"
#include "kernels/flow/sweep.hpp"
#include "solver/flow/memory.hpp"
#include "solver/grid/slab_grid.hpp"

namespace halocline {

/// A flow has three sets of its components. Sets 0 and 1 take turns to hold it, and this one holds its tendency.
inline constexpr int tendency_set = 2;

/// One rank's fields of a flow, and what all the parts that work on them share.
template <class Backend, class Real>
struct FlowSlab {
  using Fields = FieldSet<Backend, Real>;

  FlowSlab(Link<Backend>& ranks, const Case& flow_case) : link(ranks), setup(flow_case) {}

  const World& world() const { return link.world(); }

  Components<Real> components(int set) const {
    return {sets[set][X], sets[set][Y], sets[set][Z], setup.is_heated() ? sets[set][Temperature] : nullptr};
  }

  HaloFields<Real> halo(int set) const {
    HaloFields<Real> all;
    for (const int c : setup.components()) all.fields.push_back(sets[set][c]);
    return all;
  }
  HaloFields<Real> potential_halo() const { return {{potential[0]}, ghost_planes_above}; }

  FlowView<Real> view(int set, const Walls<Real>& walls, bool has_tables) const {
    // Where the flow has no fourth or fifth field, any other stands in.
    const Real* last = memory.pressure_fields > 0 ? pressure[0] : potential[0];
    const Components<Real> q = components(set);
    return {grid.view(),  walls,
            has_tables,   {q[X], q[Y], q[Z], setup.is_heated() ? q[Temperature] : last, last},
            potential[0], control.data()};
  }

  FlowControl read_control() const { return download(backend, control.data()); }
  template <class Edit>
  void edit_control(Edit edit) const {
    FlowControl edited = read_control();
    edit(edited);
    upload(backend, control.data(), edited);
  }

  Fields make_set(Index size) const { return {backend, memory.layout, memory.components, size}; }

  Link<Backend>& link;
  const Case& setup;
  Backend& backend = link.backend();
  Slab slab = setup.grid.slab(world().rank(), world().size());
  FlowMemory memory{setup, world().rank(), world().size()};
  SlabGrid<Backend, Real> grid{backend, setup.grid, slab};
  Halos<Backend, Real> halos{link, slab, setup.grid.plane_size()};

  std::array<Fields, 3> sets{make_set(memory.scratch_size), make_set(memory.scratch_size),
                             make_set(memory.tendency_size)};
  Fields potential{backend, memory.layout, 1};
  Fields pressure{backend, memory.layout, memory.pressure_fields};
  Fields spare{backend, memory.layout, memory.spare_fields};
  Buffer<Backend, FlowControl> control{backend, std::vector<FlowControl>(1)};
};

}  // namespace halocline
