#include "solver/io/field_files.hpp"

#include <fmt/format.h>

#include <memory>
#include <set>

#include "solver/grid/points.hpp"
#include "solver/io/hdf5.hpp"

namespace halocline {
namespace {

const std::map<std::string, double Clock::*> clock_attributes{{"time", &Clock::time},
                                                              {"time_residue", &Clock::time_residue},
                                                              {"dt", &Clock::dt},
                                                              {"allowed_dt", &Clock::allowed_dt},
                                                              {"rate", &Clock::rate}};

void write_fields(Hdf5Writer& file, const World& world, const Grid& grid, const std::vector<Field>& fields) {
  std::set<std::string> written;
  const Slab slab = grid.slab(world.rank(), world.size());
  for (const Field& field : fields) {
    const Points points(grid, field.face_axis.value_or(Temperature), field.box_face);
    std::vector<std::string> scales;
    for (const int d : grid.named_axes()) {
      const bool is_across = field.box_face && field.box_face->axis == d;
      const std::string name =
          is_across ? grid.face_name(*field.box_face) : grid.axis_name(d) + (field.face_axis == d ? "_face" : "");
      if (written.insert(name).second) file.scale(name, points.coordinates[d]);
      scales.insert(scales.begin(), name);
    }
    const Range planes = field.box_face ? table_layout(grid, slab, *field.box_face).planes : slab.planes;
    file.field(field.name, scales, planes, field.values, field.is_single);
  }
}

template <class Work>
auto as_damage(Work work) {
  try {
    return work();
  } catch (const Hdf5Error& error) {
    throw DamagedCheckpoint(fmt::format("not a whole checkpoint: {}", error.what()));
  }
}

State read_state(const std::shared_ptr<const Hdf5Reader>& file) {
  State state;
  state.clock.step = file->integer_attribute("step");
  for (const auto& [name, member] : clock_attributes) state.clock.*member = file->real_attribute(name);
  for (const std::string& name : file->attribute_names()) state.scalars[name] = file->real_attribute(name);
  if (state.scalars.contains("change")) state.clock.change = state.scalars.at("change");
  for (const std::string& name : file->dataset_names()) {
    if (file->shape(name).size() < 2) continue;
    state.fields.push_back({name, [file, name](Range planes, std::span<double> values) {
                              as_damage([&] { file->read(name, planes, values); });
                            }});
  }
  return state;
}

}  // namespace

void write_snapshot(const World& world, const Path& path, const Grid& grid, const Clock& clock,
                    const std::vector<Field>& fields) {
  Hdf5Writer file(world, path);
  file.attribute("step", clock.step);
  file.attribute("time", clock.time);
  write_fields(file, world, grid, fields);
  file.finish();
}

void write_checkpoint(const World& world, const Path& path, const Case& setup, const std::string& provenance,
                      const State& state) {
  Hdf5Writer file(world, path);
  file.attribute("format_version", checkpoint_format);
  file.attribute("step", state.clock.step);
  for (const auto& [name, member] : clock_attributes) file.attribute(name, state.clock.*member);
  if (state.clock.change < unlimited) file.attribute("change", state.clock.change);
  for (const auto& [name, value] : state.scalars) file.attribute(name, value);
  file.text("case", setup.text);
  file.text("provenance", provenance);
  write_fields(file, world, setup.grid, state.fields);
  file.finish();
}

Checkpoint open_checkpoint(const Path& path) {
  return as_damage([&] {
    const auto file = std::make_shared<const Hdf5Reader>(path);
    const Index format = file->integer_attribute("format_version");
    if (format > checkpoint_format) {
      throw BadInput(fmt::format("{} has checkpoint format {}, and this version reads up to {}: use a later Halocline",
                                 path.string(), format, checkpoint_format));
    }
    return Checkpoint{parse_case(file->text("case"), path.string()), read_state(file)};
  });
}

}  // namespace halocline
