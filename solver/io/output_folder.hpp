#pragma once

#include <map>
#include <memory>
#include <vector>

#include "kernels/portable.hpp"
#include "solver/io/folder_lock.hpp"

namespace halocline {

/// The files of one run. It never touches a file that a run would not have made.
class OutputFolder {
 public:
  enum class Series { fields, checkpoints };

  explicit OutputFolder(Path root) : root_(std::move(root)) {}

  const Path& root() const { return root_; }
  Path case_file() const { return root_ / "case.toml"; }
  Path summary_file() const { return root_ / "summary.json"; }
  Path history_file() const { return root_ / "history.csv"; }
  Path stop_file() const { return root_ / "STOP"; }
  Path file(Series series, Index step) const;
  /// By step.
  std::map<Index, Path> files(Series series) const;

  /// Whether an earlier run has left anything here.
  bool has_run() const;
  /// The case of that run. Throws BadInput for a case.toml that is the user's own.
  std::optional<std::string> earlier_case() const;
  /// As that run gave it to `prepare`.
  std::string branched_from() const;

  /// Null for a folder that can only be read. Throws BadInput if it cannot be made, or another job has it.
  std::unique_ptr<FolderLock> lock() const;
  /// Makes the folder ready for a run that goes on from `last_kept_step`, or starts anew if that is negative.
  /// `damaged` files are set aside under another name. Throws BadInput if the folder cannot be written.
  void prepare(const std::string& case_text, const std::string& branched_from, Index last_kept_step,
               const std::vector<Path>& damaged) const;
  void prune_checkpoints(int kept) const;
  void remove_drafts() const;

 private:
  [[noreturn]] void refuse(const std::system_error& error) const;
  Path folder(Series series) const { return root_ / (series == Series::fields ? "fields" : "checkpoints"); }

  Path root_;
};

}  // namespace halocline
