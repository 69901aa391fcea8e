// Where a run starts, given what its output folder holds. Nothing here changes a file.
#pragma once

#include "comm/failure.hpp"
#include "comm/world.hpp"
#include "solver/case/case.hpp"
#include "solver/io/output_folder.hpp"

namespace halocline {

struct ResumeRequest {
  std::optional<Path> restart;
  bool overwrite = false;
};

struct Origin {
  bool is_finished = false;
  Path checkpoint;  // empty for a start from the initial condition
  double most_seconds_to_read = 0;

  // These are known to the root alone.
  OutputFolder::Inheritance kept;
  Index last_kept_row = -1;  // of the history, by step
  std::string notes;

  const Path& file_to_read(const Case& setup) const { return checkpoint.empty() ? setup.initial.from : checkpoint; }
};

/// The file to read has been verified. Throws BadInput where going on would lose results, or pass them off as another
/// case's. Collective.
Origin find_origin(const World& world, Watchdog& watchdog, const Case& setup, const OutputFolder& folder,
                   const ResumeRequest& request);

}  // namespace halocline
