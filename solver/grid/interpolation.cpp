#include "solver/grid/interpolation.hpp"

namespace halocline {
namespace {

/// A value as a blend of two along an axis.
struct Tap {
  int first = 0;
  int second = 0;
  double first_weight = 1;
  double second_weight = 0;

  template <class Value>
  double blend(Value value) const {
    return first_weight * value(first) + second_weight * value(second);
  }
};

std::vector<double> fractions_of(const Axis& axis, bool on_faces) {
  std::vector<double> fractions(axis.cells());
  for (int i = 0; i < axis.cells(); ++i) {
    fractions[i] = (axis.position(i, on_faces) - axis.faces.front()) / axis.length();
  }
  return fractions;
}

/// For each point of `to`. Beside a wall they extrapolate, which keeps the order whatever the condition there was.
std::vector<Tap> taps_between(const Axis& from, const Axis& to, bool on_faces) {
  std::vector<double> known = fractions_of(from, on_faces);
  if (from.periodic) {
    known.push_back(known.front() + 1);
  } else if (on_faces) {
    known.pop_back();  // what is stored on a wall has no meaning
  }
  std::vector<Tap> taps;
  for (double place : fractions_of(to, on_faces)) {
    if (known.size() < 2) {
      taps.push_back({.first_weight = static_cast<double>(known.size())});
      continue;
    }
    if (from.periodic && place < known.front()) place += 1;
    const auto above = static_cast<int>(std::upper_bound(known.begin() + 1, known.end() - 1, place) - known.begin());
    const double weight = (place - known[above - 1]) / (known[above] - known[above - 1]);
    taps.push_back({above - 1, above % from.cells(), 1 - weight, weight});
  }
  return taps;
}

/// `component` is that of `from`.
PlaneSource interpolate(const PlaneSource& source, int component, const Grid& from, const Grid& to) {
  // The axis of `to` that each axis of `from` runs along. A 2-D grid keeps its y in Z.
  const std::array along = from.dimensions < to.dimensions ? std::array{X, Z, Y} : std::array{X, Y, Z};
  std::array<std::vector<Tap>, 3> taps;
  for (const int d : {X, Y, Z}) taps[d] = taps_between(from.axes[d], to.axes[along[d]], d == component);

  return [source, along, taps, from_x = from.axes[X].cells(), from_plane = from.plane_size(), nx = to.axes[X].cells(),
          ny = to.axes[Y].cells()](Range planes, std::span<double> values) {
    std::vector<std::vector<double>> needed;  // by plane of `from`
    const Range drivers = along[Z] == Z ? planes : Range{0, ny};
    for (int n = drivers.begin; n < drivers.end; ++n) {
      for (const int k : {taps[Z][n].first, taps[Z][n].second}) {
        if (k >= std::ssize(needed)) needed.resize(k + 1);
        if (!needed[k].empty()) continue;
        needed[k].resize(from_plane);
        source({k, k + 1}, needed[k]);
      }
    }
#pragma omp parallel for schedule(static)
    for (Index row = 0; row < Index{ny} * planes.size(); ++row) {
      for (Cell cell{0, static_cast<int>(row % ny), planes.begin + static_cast<int>(row / ny)}; cell[X] < nx;
           ++cell[X]) {
        values[row * nx + cell[X]] = taps[Z][cell[along[Z]]].blend([&](int k) {
          return taps[Y][cell[along[Y]]].blend(
              [&](int j) { return taps[X][cell[X]].blend([&](int i) { return needed[k][j * from_x + i]; }); });
        });
      }
    }
  };
}

}  // namespace

FieldSources interpolate(const FieldSources& fields, const Grid& from, const Grid& to) {
  std::vector<int> components = from.named_axes();
  components.push_back(Temperature);
  FieldSources result;
  for (const int c : components) {
    const auto field = fields.find(from.component_name(c));
    if (field != fields.end()) result[field->first] = interpolate(field->second, c, from, to);
  }
  return result;
}

}  // namespace halocline
