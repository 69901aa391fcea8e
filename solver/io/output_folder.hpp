#pragma once

#include <map>
#include <memory>
#include <vector>

#include "solver/case/case.hpp"
#include "solver/io/folder_lock.hpp"

namespace halocline {

/// The files of one run. It never touches a file that a run would not have made.
class OutputFolder {
 public:
  // A series is a folder below the root, with files that are named by their step.
  static inline const Path fields = "fields";
  static inline const Path checkpoints = "checkpoints";
  /// Of the slice with that name, or of the fields for none.
  static Path series_of(const std::string& slice) { return slice.empty() ? fields : Path("slices") / slice; }

  /// What a run keeps of the one before it.
  struct Inheritance {
    Index last_step = -1;             // of the files; negative for a new start
    std::string branched_from;        // the fingerprint of another folder's checkpoint, where the run began from one
    std::vector<Path> damaged;        // checkpoints, which are set aside under another name
    bool retires_statistics = false;  // under a name with the last step, since other averages begin there
  };

  explicit OutputFolder(Path root) : root_(std::move(root)) {}

  const Path& root() const { return root_; }
  Path case_file() const { return root_ / "case.toml"; }
  Path summary_file() const { return root_ / "summary.json"; }
  Path history_file() const { return root_ / "history.csv"; }
  Path stop_file() const { return root_ / "STOP"; }
  Path grid_file() const { return root_ / "grid.h5"; }
  Path statistics_file() const { return root_ / "statistics.h5"; }
  Path retired_statistics_file(Index step) const;
  Path index_file(const Path& series) const { return (root_ / series).concat(".xdmf"); }
  Path file(const Path& series, Index step) const;
  /// By step.
  std::map<Index, Path> files(const Path& series) const;
  /// The fields, and every series of slices that is here.
  std::vector<Path> snapshot_series() const;

  /// Whether an earlier run has left anything here.
  bool has_run() const;
  /// The case of that run. Throws BadInput for a file of the user's own that a run would replace.
  std::optional<std::string> earlier_case() const;
  /// As that run gave it to `prepare`.
  std::string branched_from() const;

  /// Null for a folder that can only be read. Throws BadInput if it cannot be made, or another job has it.
  std::unique_ptr<FolderLock> lock() const;
  /// Makes the folder ready for a run of the case. Throws BadInput if it cannot be written.
  void prepare(const Case& setup, const Inheritance& kept) const;
  void prune_checkpoints(int kept) const;
  void remove_drafts() const;

 private:
  [[noreturn]] void refuse(const std::system_error& error) const;
  void prepare_statistics(const Inheritance& kept) const;

  Path root_;
};

}  // namespace halocline
