#pragma once

#include <fmt/format.h>

#include <set>

#include "solver/grid/state.hpp"

namespace halocline {

/// An equation on a grid, as the time loop and the output see it. Every call that is not const is collective.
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
  /// Those that are given once, at the end. One that is infinite has no value.
  virtual Results conclusions() = 0;
  /// Those variables at the cell centres, and perhaps others.
  virtual std::vector<Field> snapshot(const std::set<std::string>& variables) = 0;
  virtual State state() = 0;
  /// Adds the present state to the statistics, if the case has any and they have begun.
  virtual void take_sample() {}
  /// Their part of the state. It has no fields before the first sample.
  virtual State statistics() { return {}; }
  /// How another method would take much longer steps, or nothing.
  virtual std::string advice() { return ""; }

  /// What the user should know of the start, or nothing.
  virtual std::string remarks() const { return ""; }
  /// For a clock that has diverged, or results that are not finite.
  virtual std::string why_failed(const Clock& clock) const = 0;
  /// The part of the start that counts as solving.
  virtual double seconds_to_prepare() const { return 0; }
  virtual std::size_t allocated_bytes() const = 0;
};

inline std::string describe_blow_up(const Clock& clock, const std::string& field) {
  return fmt::format("diverged at step {}, time {:g}, dt {:g}: the field {} has blown up", clock.step, clock.time,
                     clock.dt, field);
}

}  // namespace halocline
