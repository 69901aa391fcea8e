// A case as validated values. Vectors are by internal axis: see Grid for 2-D cases.
#pragma once

#include <algorithm>
#include <filesystem>
#include <limits>
#include <map>
#include <optional>

#include "kernels/clock.hpp"
#include "solver/case/formula.hpp"
#include "solver/grid/grid.hpp"

namespace halocline {

/// Formulas of the position on each internal axis, and of the time.
using VectorFormula = std::array<Formula, 3>;

struct Fluid {
  double viscosity = 0;
  VectorFormula force;
  std::array<std::optional<double>, 3> bulk_velocity;
  std::optional<double> diffusivity;  // given where the flow carries a temperature
  Vec3 buoyancy{};
};

struct Initial {
  std::array<Formula, max_components> values;
  double noise = 0;
  Index seed = 0;
  std::filesystem::path from;  // a checkpoint, or empty
};

struct FaceCondition {
  enum class Flow { given, free_slip, outflow };
  enum class Heat { flux, temperature, convection, outflow };

  Flow flow = Flow::given;
  Heat heat = Heat::flux;
  /// The velocity; then the heat flux, the temperature or the ambient temperature.
  std::array<Formula, max_components> values;
  double transfer = 0;  // the coefficient h of convection

  /// Whether the flow decides this component on the face.
  bool carries_out(int c) const { return c == Temperature ? heat == Heat::outflow : flow == Flow::outflow; }
};

/// The axes along which diffusion is implicit.
enum class Implicit { none, z, all };

inline bool covers(Implicit implicit, int axis) {
  return implicit == Implicit::all || (implicit == Implicit::z && axis == Z);
}

/// A steady run measures its change in the steps whose number is a multiple of this.
inline constexpr Index steady_check_steps = 10;

struct Time {
  double end = unlimited;
  Index steps = std::numeric_limits<Index>::max();
  double steady = 0;
  std::optional<double> dt;
  double cfl = 0;
  double max_dt = unlimited;
  Implicit implicit = Implicit::none;

  bool is_steady(const Clock& clock) const { return clock.change < steady; }
  bool is_reached(const Clock& clock) const { return clock.step >= steps || clock.time >= end || is_steady(clock); }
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
  bool is_single = false;  // in precision
  Grid grid;
  Fluid fluid;
  Initial initial;
  std::array<FaceCondition, face_count> boundary;
  Time time;
  Output output;

  /// The case as TOML, with defaults and overrides applied.
  std::string text;
  /// The same by dotted key, with numbers in one spelling, for comparing cases.
  std::map<std::string, std::string> settings;

  bool is_heated() const { return fluid.diffusivity.has_value(); }
  /// Those that the user knows.
  std::vector<int> components() const;
  const FaceCondition& condition(Face face) const { return boundary[face.index()]; }
  bool is_outlet(Face face) const { return condition(face).flow == FaceCondition::Flow::outflow; }
  /// Whether fluid may cross the face.
  bool is_open(Face face) const { return is_outlet(face) || !condition(face).values[face.axis].is_zero(); }
  std::vector<Face> open_faces() const;
  std::vector<Face> outlets() const;
};

inline constexpr std::size_t max_case_bytes = 1 << 20;

/// Reads TOML text, after applying `overrides` of the form KEY=VALUE. `origin` names the text in messages.
/// Throws BadInput.
Case parse_case(const std::string& text, const std::string& origin, const std::vector<std::string>& overrides = {});

/// Throws BadInput unless every rank gets a thick enough slab.
void require_slabs(const Grid& grid, int ranks);

/// One key that differs between two cases.
struct Change {
  std::string key;
  std::string description;

  bool moves_end() const { return key == "time.end" || key == "time.steps" || key == "time.steady"; }
  /// False for keys that only say when to write and when to stop.
  bool alters_result() const { return !key.starts_with("output.") && !moves_end(); }
  /// False also for those that only say how the run began.
  bool alters_steps() const { return alters_result() && !key.starts_with("initial."); }
};

std::vector<Change> changes_between(const Case& earlier, const Case& now);

}  // namespace halocline
