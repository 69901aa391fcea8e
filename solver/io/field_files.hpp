// Snapshots and checkpoints. docs/outputs.md gives both formats.
#pragma once

#include "comm/world.hpp"
#include "solver/case/case.hpp"
#include "solver/io/files.hpp"
#include "solver/run/model.hpp"

namespace halocline {

inline constexpr Index checkpoint_format = 1;

/// Collective.
void write_snapshot(const World& world, const Path& path, const Grid& grid, const Clock& clock,
                    const std::vector<Field>& fields);

/// Collective. `provenance` is JSON.
void write_checkpoint(const World& world, const Path& path, const Case& setup, const std::string& provenance,
                      const State& state);

class DamagedCheckpoint : public BadInput {
 public:
  using BadInput::BadInput;
};

struct Checkpoint {
  Case setup;   // as it was run
  State state;  // whose fields read from the file
};

/// Throws DamagedCheckpoint, or BadInput for a sound one of a later format.
Checkpoint open_checkpoint(const Path& path);

}  // namespace halocline
