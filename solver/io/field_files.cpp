#include "solver/io/field_files.hpp"

#include "solver/grid/points.hpp"

namespace halocline {
namespace {

std::vector<Scale> scales_of(const Grid& grid, const Field& field) {
  if (!field.scales.empty()) return field.scales;
  const Points points(grid, field.face_axis.value_or(Centres), field.box_face);
  std::vector<Scale> scales;
  for (const int d : grid.named_axes()) {
    const bool is_across = field.box_face && field.box_face->axis == d;
    const std::string name =
        is_across ? grid.face_name(*field.box_face) : grid.axis_name(d) + (field.face_axis == d ? "_face" : "");
    scales.insert(scales.begin(), {name, points.coordinates[d]});
  }
  return scales;
}

}  // namespace

Scale centres_of(const Grid& grid, int axis) { return {grid.axis_name(axis), Points(grid, Centres).coordinates[axis]}; }

std::optional<std::string> write_fields(Hdf5Writer& file, const Grid& grid, const std::vector<Field>& fields) {
  std::optional<std::string> not_finite;
  for (const Field& field : fields) {
    if (!file.field(field.name, scales_of(grid, field), field.values)) not_finite = field.name;
  }
  return not_finite;
}

void write_snapshot(const World& world, const Path& path, const Grid& grid, const Clock& clock,
                    const std::vector<Field>& fields) {
  Hdf5Writer file(world, path);
  file.attribute("step", clock.step);
  file.attribute("time", clock.time);
  write_fields(file, grid, fields);
  file.finish();
}

}  // namespace halocline
