#include "solver/flow/memory.hpp"

#include "solver/flow/face_rules.hpp"
#include "solver/grid/points.hpp"

namespace halocline {

FlowMemory::FlowMemory(const Case& setup, const Slab& slab, int ranks)
    : layout{slab.planes, setup.grid.plane_size()},
      components(setup.is_heated() ? 4 : 3),
      scratch_size(std::max(layout.size(components), SpectralLayout(setup.grid, slab.planes.size()).min_scratch())),
      force_fields(static_cast<int>(std::ranges::count_if(setup.fluid.force, &Formula::varies_in_space))),
      pressure_fields(setup.time.implicit == Implicit::none ? 0 : 1),
      kept_fields(setup.time.steady > 0 ? static_cast<int>(setup.components().size()) : 0) {
  const Index values = 3 * scratch_size + layout.size(1) + layout.size(force_fields) + layout.size(pressure_fields) +
                       layout.size(kept_fields);
  const Index value_bytes = setup.is_single ? 4 : 8;
  total_bytes = values * value_bytes + direct_solver_bytes(setup.grid, {}, ranks);
  snapshot_bytes.assign(setup.components().size() + 1, layout.points() * value_bytes);
  state_bytes.assign(setup.components().size() + pressure_fields, layout.points() * value_bytes);
  for (const int c : setup.components()) {
    if (pressure_fields > 0) total_bytes += direct_solver_bytes(setup.grid, diffusion_problem(setup, c), ranks);
    for (const Face face : setup.grid.faces()) {
      const FaceRule rule(setup, face, c);
      const FieldLayout table = table_layout(setup.grid, slab, face);
      total_bytes += table.size(rule.tables()) * 8;
      // Counted on every rank, so that one slab's figure serves for all.
      if (rule.values == FaceRule::Values::carried)
        state_bytes.push_back(8 * (face.axis == Z ? table.plane_size : table.points()));
    }
  }
}

Index FlowMemory::most_bytes(const Case& setup, int ranks) {
  // The last slab is among the thickest, and the two ends have faces of their own.
  return std::max(FlowMemory(setup, setup.grid.slab(0, ranks), ranks).total_bytes,
                  FlowMemory(setup, setup.grid.slab(ranks - 1, ranks), ranks).total_bytes);
}

}  // namespace halocline
