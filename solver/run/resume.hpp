// Where a run starts, given what its output folder holds. Nothing here changes a file.
#pragma once

#include "solver/case/case.hpp"
#include "solver/io/output_folder.hpp"

namespace halocline {

struct ResumeRequest {
  std::optional<Path> restart;
  bool overwrite = false;
};

struct Origin {
  bool is_finished = false;
  Path checkpoint;            // empty for a start from the initial condition
  Index last_kept_step = -1;  // of the folder's files
  std::vector<Path> damaged;  // checkpoints that were passed over
  std::vector<std::string> notes;
};

/// Throws BadInput where going on would lose results, or pass them off as another case's.
Origin find_origin(const Case& setup, const OutputFolder& folder, const ResumeRequest& request);

}  // namespace halocline
