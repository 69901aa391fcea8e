// Checkpoints. docs/checkpoints.md gives the format.
#pragma once

#include "comm/world.hpp"
#include "solver/case/case.hpp"
#include "solver/grid/state.hpp"
#include "solver/io/files.hpp"

namespace halocline {

inline constexpr Index checkpoint_format = 2;

/// `provenance` is JSON. Collective. A state that is not finite ends the job before the file has its name.
void write_checkpoint(const World& world, const Path& path, const Case& setup, const std::string& provenance,
                      const State& state);

class DamagedCheckpoint : public BadInput {
 public:
  using BadInput::BadInput;
};

struct Checkpoint {
  Index format = 0;
  std::string fingerprint;  // tells it from any other
  std::string provenance;
  bool is_single = false;  // of its fields: a solid may be in double whatever its case says
  Case setup;              // as it was run
  SavedState state;        // whose fields read from the file
};

/// Verifies all but the fields. Throws DamagedCheckpoint, or BadInput for a sound one of a later format.
Checkpoint open_checkpoint(const Path& path);

/// Reads every dataset, each rank a share. Throws DamagedCheckpoint on all ranks together.
void verify_checkpoint(const World& world, const Path& path);

}  // namespace halocline
