// A case as validated values. Vectors are by internal axis: see Grid for 2-D cases.
#pragma once

#include <algorithm>
#include <filesystem>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <set>

#include "kernels/clock.hpp"
#include "solver/case/formula.hpp"
#include "solver/grid/grid.hpp"
#include "solver/image/image.hpp"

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

/// One material of a solid. Its formulas may use the coordinates, and its source the time too.
struct Phase {
  std::string name;
  // Where it applies. The background has neither.
  std::optional<std::pair<Label, Label>> labels;  // the first and the last
  std::optional<Formula> where;

  Formula conductivity;
  Formula heat_capacity;
  Formula source;
};

struct Solid {
  std::vector<Phase> phases;  // of which the last that applies wins
  std::string image;          // its location, or empty
  double tolerance = 0;
  int max_iterations = 0;
  /// Of the image's voxels, once they have been surveyed.
  double conducting_part = 1;

  /// Whether some phase's property passes a test.
  template <class Test>
  bool any(Formula Phase::* property, Test test) const {
    return std::ranges::any_of(phases, [&](const Phase& phase) { return std::invoke(test, phase.*property); });
  }
};

struct Probe {
  std::string name;
  Vec3 position;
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
  Formula transfer;  // the coefficient h of convection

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
  /// A steady problem has no time. Its steps are iterations, their change is the error, and `steady` is the tolerance.
  bool is_absent = false;

  StepRule rule(double min_rate = 0) const {
    return {.fixed_dt = dt.value_or(0), .cfl = cfl, .max_dt = max_dt, .min_rate = min_rate, .end = end};
  }
  bool is_steady(const Clock& clock) const { return clock.change < steady; }
  bool is_reached(const Clock& clock) const { return clock.step >= steps || clock.time >= end || is_steady(clock); }
  bool is_passed(const Clock& clock) const { return clock.step > steps || clock.time > end; }
};

struct Cadence {
  enum class Unit { never, last_step, steps, time, minutes };
  Unit unit = Unit::never;
  double interval = 0;

  bool follows_clock() const { return unit == Unit::steps || unit == Unit::time; }
};

struct Plane {
  int axis;  // across it
  double position;
};

/// A series of files with some variables at the cell centres: of the whole grid, or of a named slice.
struct Snapshots {
  std::string name;
  Cadence cadence = {};
  std::set<std::string> variables = {};
  std::optional<Plane> plane = std::nullopt;
};

struct Output {
  Cadence history;
  Snapshots fields;
  std::vector<Snapshots> slices;
  Cadence checkpoint;
  int checkpoints_kept = 0;

  /// The slices and the fields, where they are written at all.
  std::vector<Snapshots> series() const;
};

struct Averaging {
  double start = 0;
  Cadence every;
  std::set<int> spectra;  // the axes that have them
};

/// Those that a flow's snapshots may have beside its own, each with its place in SampleRotation.
std::map<std::string, int> rotation_variables(const Grid& grid);

struct Case {
  bool is_single = false;  // in precision
  Grid grid;
  Fluid fluid;
  std::optional<Solid> solid;  // in place of the fluid, for the heat equation
  Initial initial;
  std::array<FaceCondition, face_count> boundary;
  Time time;
  Output output;
  std::optional<Averaging> statistics;
  std::vector<Probe> probes;

  /// The case as TOML, with defaults and overrides applied.
  std::string text;
  /// The same by dotted key, with numbers in one spelling, for comparing cases.
  std::map<std::string, std::string> settings;

  bool is_heated() const { return solid || fluid.diffusivity; }
  /// The key that sets the cell counts.
  const char* extent_key() const { return solid && !solid->image.empty() ? "geometry.image" : "grid.cells"; }
  int value_bytes() const { return is_single ? 4 : 8; }
  /// Of a flow, which has three of the velocity even in 2-D.
  int stored_components() const { return is_heated() ? 4 : 3; }
  /// Those that the user knows.
  std::vector<int> components() const;
  /// Their names, and for a flow that of the pressure: the velocity, p, T.
  std::vector<std::string> variables() const;
  const FaceCondition& condition(Face face) const { return boundary[face.index()]; }
  bool is_outlet(Face face) const { return condition(face).flow == FaceCondition::Flow::outflow; }
  /// Whether fluid may cross the face.
  bool is_open(Face face) const { return is_outlet(face) || !condition(face).values[face.axis].is_zero(); }
  std::vector<Face> open_faces() const;
  std::vector<Face> outlets() const;
};

/// Gives the shape of the image at a location.
using ImageShapes = std::function<std::vector<int>(const std::string&)>;

inline constexpr std::size_t max_case_bytes = 1 << 20;

/// Reads TOML text, after applying `overrides` of the form KEY=VALUE. `origin` names the text in messages.
/// Without `shapes`, an image has the one that the text records, as a case that has run does. Throws BadInput.
Case parse_case(const std::string& text, const std::string& origin, const std::vector<std::string>& overrides = {},
                const ImageShapes& shapes = nullptr);

/// Throws BadInput unless every rank gets a thick enough slab.
void require_slabs(const Case& setup, int ranks);

}  // namespace halocline
