#pragma once

#include <fstream>
#include <optional>

#include "solver/grid/state.hpp"
#include "solver/io/files.hpp"

namespace halocline {

/// history.csv, written by one rank.
class History {
 public:
  /// Goes on with the file, if there is one, dropping its rows after `last_kept_step`: the run will repeat them.
  /// `sample` names the results to come. Those that the file lacks become new columns.
  History(Path path, Index last_kept_step, const Results& sample);

  std::optional<Index> last_step() const { return last_step_; }
  /// The row is in the file when this returns.
  void append(const Clock& clock, const Results& results);
  /// Any thread may call this.
  void sync() const { on_disk_->sync(); }

 private:
  Path path_;
  std::vector<std::string> columns_{"step", "time", "dt"};
  std::optional<Index> last_step_;
  std::ofstream file_;
  std::optional<OpenFile> on_disk_;
};

}  // namespace halocline
