#pragma once

#include "solver/io/background_writer.hpp"
#include "solver/io/output_folder.hpp"
#include "solver/io/xdmf.hpp"
#include "solver/run/schedule.hpp"

namespace halocline {

/// Follows one series of snapshots or slices through a run, and keeps its index. Every call that is not const is
/// collective.
class SnapshotSeries {
 public:
  SnapshotSeries(const World& world, const Grid& grid, Snapshots series, const OutputFolder& folder, const Clock& start,
                 std::map<std::string, double>& saved_scalars);

  const Snapshots& series() const { return series_; }
  /// Call at every look at the clock. True once for a step at most.
  bool comes_due(const Clock& clock, bool is_last);
  /// Hands its part of a model's snapshot to the writer.
  void write(const Clock& clock, std::vector<Field> snapshot, BackgroundWriter& writer);
  /// What a checkpoint must know of the schedule.
  void save(std::map<std::string, double>& scalars) const;

 private:
  World world_;
  const Grid& grid_;
  Snapshots series_;
  const OutputFolder& folder_;
  Path files_ = OutputFolder::series_of(series_.name);
  std::string scalar_name_ = "seconds_since_" + (series_.plane ? "slice_" + series_.name : "fields");
  Timetable times_;
  Index written_step_;
  std::optional<XdmfIndex> index_;  // on the root
};

/// -1 if there is none. Collective.
Index newest_step(const World& world, const OutputFolder& folder, const Path& series);

}  // namespace halocline
