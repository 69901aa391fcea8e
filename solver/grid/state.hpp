// What a model hands to the files, and takes back from them.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "comm/errors.hpp"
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
  std::vector<Scale> scales = {};               // its axes, the slowest first, where they are not the grid's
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

  const PlaneSource& field(const std::string& name) const {
    if (!fields.contains(name)) throw BadInput("the checkpoint has no field " + name);
    return fields.at(name);
  }
};

/// Scalar results in the order shown. A dot in a name nests it in the summary.
using Results = std::vector<std::pair<std::string, double>>;

}  // namespace halocline
