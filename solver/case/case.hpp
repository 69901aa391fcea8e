// A case as validated values. Vectors are by internal axis: see Grid for 2-D cases.
#pragma once

#include <algorithm>
#include <limits>
#include <map>
#include <optional>

#include "kernels/clock.hpp"
#include "solver/case/formula.hpp"
#include "solver/grid/grid.hpp"

namespace halocline {

inline constexpr double unlimited = std::numeric_limits<double>::max();

/// Formulas in the user's coordinates, with the key that gave them, for messages.
struct VectorFormula {
  std::array<Formula, 3> components;
  std::string key;

  bool is_uniform() const { return std::ranges::all_of(components, &Formula::is_constant); }
};

struct Fluid {
  double viscosity = 0;
  VectorFormula force;
  std::array<std::optional<double>, 3> bulk_velocity;
};

struct Initial {
  VectorFormula velocity;
  double noise = 0;
  Index seed = 0;
};

struct WallCondition {
  bool free_slip = false;
  Vec3 velocity{};
};

/// By axis; low, then high.
using WallConditions = std::array<std::array<WallCondition, 2>, 3>;

struct Time {
  double end = unlimited;
  Index steps = std::numeric_limits<Index>::max();
  std::optional<double> dt;
  double cfl = 0;
  double max_dt = unlimited;

  bool is_reached(const Clock& clock) const { return clock.step >= steps || clock.time >= end; }
  bool is_passed(const Clock& clock) const { return clock.step > steps || clock.time > end; }
};

struct Cadence {
  enum class Unit { never, last_step, steps, time, minutes };
  Unit unit = Unit::never;
  double interval = 0;
};

struct Output {
  Cadence history;
  Cadence fields;
  Cadence checkpoint;
  int checkpoints_kept = 0;
};

struct Case {
  Grid grid;
  Fluid fluid;
  Initial initial;
  WallConditions walls;
  Time time;
  Output output;

  /// The case as TOML, with defaults and overrides applied.
  std::string text;
  /// The same by dotted key, with numbers in one spelling, for comparing cases.
  std::map<std::string, std::string> settings;
};

/// Reads TOML text, after applying `overrides` of the form KEY=VALUE. `origin` names the text in messages.
/// Throws BadInput.
Case parse_case(const std::string& text, const std::string& origin, const std::vector<std::string>& overrides = {});

/// Throws BadInput unless every rank gets a thick enough slab.
void require_slabs(const Grid& grid, int ranks);

/// One key that differs between two cases.
struct Change {
  std::string key;
  std::string description;

  bool moves_end() const { return key == "time.end" || key == "time.steps"; }
  /// False for keys that only say when to write and when to stop.
  bool alters_result() const { return !key.starts_with("output.") && !moves_end(); }
};

std::vector<Change> changes_between(const Case& earlier, const Case& now);

}  // namespace halocline
