#pragma once

#include <thread>
#include <vector>

#include "solver/io/files.hpp"

namespace halocline {

/// Keeps other jobs out of an output folder for as long as this process lives. One rank holds it.
///
/// It is the system's lock on a file, which a death releases. Some cluster file systems have no locks, or keep them
/// within a node, so the holder also names its host in the file and touches it every second.
class FolderLock {
 public:
  /// Makes the folder if it is missing. Throws BadInput if another job has it, and std::system_error.
  explicit FolderLock(const Path& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  /// Removes the folders that it made, if they are still empty.
  ~FolderLock();

 private:
  enum class Attempt { locked, held_by_another, no_locks };

  Attempt try_lock();
  bool is_being_touched() const;

  Path path_;
  std::vector<Path> made_;  // the innermost first
  Descriptor file_;
  std::jthread heartbeat_;
};

}  // namespace halocline
