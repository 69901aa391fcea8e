#include "solver/run/series.hpp"

#include "solver/io/field_files.hpp"
#include "solver/io/slices.hpp"

namespace halocline {

SnapshotSeries::SnapshotSeries(const World& world, const Grid& grid, Snapshots series, const OutputFolder& folder,
                               const Clock& start, std::map<std::string, double>& saved_scalars)
    : world_(world),
      grid_(grid),
      series_(std::move(series)),
      folder_(folder),
      times_(world, series_.cadence, start, saved_scalars[scalar_name_]),
      written_step_(newest_step(world, folder, files_)) {
  if (world.is_root()) index_.emplace(folder.index_file(files_), folder.grid_file(), grid, folder.files(files_));
}

bool SnapshotSeries::comes_due(const Clock& clock, bool is_last) {
  return (times_.comes_due(clock) || is_last) && std::exchange(written_step_, clock.step) != clock.step;
}

void SnapshotSeries::write(const Clock& clock, std::vector<Field> snapshot, BackgroundWriter& writer) {
  const auto write_file = [this, clock](const World& world, const std::vector<Field>& fields) {
    const Path path = folder_.file(files_, clock.step);
    write_snapshot(world, path, grid_, clock, fields);
    if (index_) index_->add(path);
  };
  std::erase_if(snapshot, [&](const Field& field) { return !series_.variables.contains(field.name); });
  if (!series_.plane) return writer.submit(snapshot, write_file);
  for (Field& field : snapshot) field = slice_of(world_, grid_, field, *series_.plane);
  writer.submit({}, [=](const World& world, const std::vector<Field>& /*none*/) { write_file(world, snapshot); });
}

void SnapshotSeries::save(std::map<std::string, double>& scalars) const {
  if (const auto seconds = times_.seconds_since_output()) scalars[scalar_name_] = *seconds;
}

Index newest_step(const World& world, const OutputFolder& folder, const Path& series) {
  const auto files = world.is_root() ? folder.files(series) : std::map<Index, Path>();
  return static_cast<Index>(world.max(files.empty() ? -1 : static_cast<double>(files.rbegin()->first)));
}

}  // namespace halocline
