#include "solver/flow/memory.hpp"

#include "solver/flow/face_rules.hpp"
#include "solver/grid/points.hpp"
#include "solver/statistics/layout.hpp"

namespace halocline {
namespace {

/// Of the fields, and the tables on the faces.
Index slab_bytes(const Case& setup, int rank, int ranks) {
  const Slab slab = setup.grid.slab(rank, ranks);
  const FlowMemory memory(setup, rank, ranks);
  Index bytes = (2 * memory.scratch_size + memory.tendency_size) * setup.value_bytes();
  for (const Index array : memory.statistics_bytes) bytes += array;
  for (const int fields : {1, memory.force_fields, memory.pressure_fields, memory.kept_fields, memory.spare_fields}) {
    bytes += memory.layout.size(fields) * setup.value_bytes();
  }
  for (const int c : setup.components()) {
    for (const Face face : setup.grid.faces()) {
      bytes += table_layout(setup.grid, slab, face).size(FaceRule(setup, face, c).tables()) * 8;
    }
  }
  return bytes;
}

/// The idle set takes the pressure of a snapshot and then its rotation, as far as it can.
int spare_fields_for(const Case& setup, int idle_fields) {
  std::set<std::string> variables;
  for (const Snapshots& series : setup.output.series()) {
    variables.insert_range(series.variables);
  }
  int wanted = 1;
  for (const auto& [name, part] : rotation_variables(setup.grid)) wanted += variables.contains(name) ? 1 : 0;
  return std::max(wanted - idle_fields, setup.statistics ? 1 : 0);
}

}  // namespace

FlowMemory::FlowMemory(const Case& setup, int rank, int ranks)
    : layout{setup.grid.slab(rank, ranks).planes, setup.grid.plane_size()},
      components(setup.stored_components()),
      scratch_size(std::max(layout.size(components), SpectralLayout(setup.grid, layout.planes.size()).min_scratch())),
      tendency_size(std::max(scratch_size, setup.statistics ? SamplePlan(setup, rank, ranks).work_size() : 0)),
      force_fields(static_cast<int>(std::ranges::count_if(setup.fluid.force, &Formula::varies_in_space))),
      pressure_fields(setup.time.implicit == Implicit::none ? 0 : 1),
      kept_fields(setup.time.steady > 0 ? static_cast<int>(setup.components().size()) : 0),
      spare_fields(spare_fields_for(setup, components)) {
  snapshot_bytes.assign(setup.output.fields.variables.size(), layout.points() * setup.value_bytes());
  state_bytes.assign(setup.components().size() + pressure_fields, layout.points() * setup.value_bytes());
  for (const Face face : setup.outlets()) {
    // Counted on every rank, so that one slab's figure serves for all.
    const FieldLayout table = table_layout(setup.grid, setup.grid.slab(rank, ranks), face);
    state_bytes.insert(state_bytes.end(), setup.components().size(),
                       8 * (face.axis == Z ? table.plane_size : table.points()));
  }
  if (!setup.statistics) return;
  for (const MeansLayout& array : means_layouts(setup, rank, ranks)) statistics_bytes.push_back(8 * array.size());
  state_bytes.append_range(statistics_bytes);
}

Index FlowMemory::most_bytes(const Case& setup, int ranks, const std::optional<GpuInfo>& gpu) {
  // The last slab is among the thickest, and the two ends have faces of their own.
  Index bytes = std::max(slab_bytes(setup, 0, ranks), slab_bytes(setup, ranks - 1, ranks));
  bytes += direct_solver_bytes(setup.grid, {}, ranks, gpu, setup.value_bytes());
  for (const int c : setup.components()) {
    if (setup.time.implicit == Implicit::none) break;
    bytes += direct_solver_bytes(setup.grid, diffusion_problem(setup, c), ranks, gpu, setup.value_bytes());
  }
  return bytes + (gpu ? static_cast<Index>(gpu->overhead_bytes) : 0);
}

}  // namespace halocline
