#include "solver/flow/memory.hpp"

#include "solver/flow/face_rules.hpp"
#include "solver/grid/points.hpp"

namespace halocline {
namespace {

int value_bytes(const Case& setup) { return setup.is_single ? 4 : 8; }

/// Of the fields, and the tables on the faces.
Index slab_bytes(const Case& setup, const Slab& slab) {
  const FlowMemory memory(setup, slab);
  Index bytes = 3 * memory.scratch_size * value_bytes(setup);
  for (const int fields : {1, memory.force_fields, memory.pressure_fields, memory.kept_fields}) {
    bytes += memory.layout.size(fields) * value_bytes(setup);
  }
  for (const int c : setup.components()) {
    for (const Face face : setup.grid.faces()) {
      bytes += table_layout(setup.grid, slab, face).size(FaceRule(setup, face, c).tables()) * 8;
    }
  }
  return bytes;
}

}  // namespace

FlowMemory::FlowMemory(const Case& setup, const Slab& slab)
    : layout{slab.planes, setup.grid.plane_size()},
      components(setup.is_heated() ? 4 : 3),
      scratch_size(std::max(layout.size(components), SpectralLayout(setup.grid, slab.planes.size()).min_scratch())),
      force_fields(static_cast<int>(std::ranges::count_if(setup.fluid.force, &Formula::varies_in_space))),
      pressure_fields(setup.time.implicit == Implicit::none ? 0 : 1),
      kept_fields(setup.time.steady > 0 ? static_cast<int>(setup.components().size()) : 0) {
  snapshot_bytes.assign(setup.components().size() + 1, layout.points() * value_bytes(setup));
  state_bytes.assign(setup.components().size() + pressure_fields, layout.points() * value_bytes(setup));
  for (const Face face : setup.outlets()) {
    // Counted on every rank, so that one slab's figure serves for all.
    const FieldLayout table = table_layout(setup.grid, slab, face);
    state_bytes.insert(state_bytes.end(), setup.components().size(),
                       8 * (face.axis == Z ? table.plane_size : table.points()));
  }
}

Index FlowMemory::most_bytes(const Case& setup, int ranks, const std::optional<GpuInfo>& gpu) {
  // The last slab is among the thickest, and the two ends have faces of their own.
  Index bytes =
      std::max(slab_bytes(setup, setup.grid.slab(0, ranks)), slab_bytes(setup, setup.grid.slab(ranks - 1, ranks)));
  bytes += direct_solver_bytes(setup.grid, {}, ranks, gpu, value_bytes(setup));
  for (const int c : setup.components()) {
    if (setup.time.implicit == Implicit::none) break;
    bytes += direct_solver_bytes(setup.grid, diffusion_problem(setup, c), ranks, gpu, value_bytes(setup));
  }
  return bytes + (gpu ? static_cast<Index>(gpu->overhead_bytes) : 0);
}

}  // namespace halocline
