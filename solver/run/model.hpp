#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kernels/clock.hpp"
#include "kernels/grid_view.hpp"
#include "solver/grid/planes.hpp"

namespace halocline {

/// One field on this rank's slab.
struct Field {
  std::string name;
  StoredPlanes values;
  std::optional<int> face_axis = std::nullopt;  // set where the values lie on upper faces, not at cell centres
  std::optional<Face> box_face = std::nullopt;  // set where they cover one face of the box alone
};

/// All that a model needs to go on, bit for bit.
struct State {
  Clock clock;
  std::map<std::string, double> scalars;
  std::vector<Field> fields;
};

/// A State as it comes back from a file.
struct SavedState {
  Clock clock;
  std::map<std::string, double> scalars;
  FieldSources fields;
};

/// Scalar results in the order shown. A dot in a name nests it in the summary.
using Results = std::vector<std::pair<std::string, double>>;

/// An equation on a grid, as the time loop and the output see it. Every call but `clock` is collective.
/// The fields that a call returns are valid until the next call.
class Model {
 public:
  virtual ~Model() = default;

  /// Takes the case's initial condition, with `given` in place of its formulas for those fields.
  virtual void start(const FieldSources& given) = 0;
  /// Takes a saved state. `case_changed` says that it was saved under other physics, whose dt may not be stable now.
  virtual void restore(const SavedState& state, bool case_changed) = 0;
  /// Queues the steps and may return before they are done.
  virtual void advance(int steps) = 0;

  /// Waits for the queued steps. Throws BadInput, on every rank, if they have met with input that has no solution.
  virtual Clock clock() = 0;
  // None of these changes a bit of the run.
  virtual Results results() = 0;
  virtual std::vector<Field> snapshot() = 0;
  virtual State state() = 0;
  /// How another method would take much longer steps, or nothing.
  virtual std::string advice() = 0;

  /// The fields that advance, as a message names them.
  virtual std::string unknowns() const = 0;
  virtual std::size_t allocated_bytes() const = 0;
};

}  // namespace halocline
