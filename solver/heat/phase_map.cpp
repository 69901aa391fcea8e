#include "solver/heat/phase_map.hpp"

#include <fmt/format.h>

#include <cstring>

#include "solver/grid/sampling.hpp"

namespace halocline {
namespace {

constexpr PhaseId no_phase = Conductor::max_phases;

}  // namespace

PhaseMap::PhaseMap(const Case& setup) : grid_(setup.grid), phases_(setup.solid->phases) {
  if (setup.solid->image.empty()) return;
  image_ = open_image(setup.solid->image);
  std::vector<int> shape;
  for (const int d : grid_.named_axes()) shape.insert(shape.begin(), grid_.axes[d].cells());
  if (image_->shape() != shape) throw BadInput(setup.solid->image + " has changed since the run began");
}

std::vector<Range> PhaseMap::pieces(Range planes) const {
  return pieces_of(planes, grid_.plane_size() * Index{sizeof(Label)});
}

template <class Work>
void PhaseMap::for_each_row(Work work) const {
  const Index length = grid_.axes[X].cells();
#pragma omp parallel for schedule(static)
  for (Index first = 0; first < std::ssize(ids_); first += length) work(first);
}

template <class Work>
void PhaseMap::for_each_value(const Formula& formula, Work work) {
  evaluated_.resize(ids_.size());
  evaluate(formula, centres_, planes_, 0, evaluated_);
#pragma omp parallel for schedule(static)
  for (Index cell = 0; cell < std::ssize(ids_); ++cell) work(cell, evaluated_[cell]);
}

const std::vector<PhaseId>& PhaseMap::classify(Range planes) {
  planes_ = planes;
  ids_.resize(Index{planes.size()} * grid_.plane_size());
  image_ ? look_up_labels() : std::fill(ids_.begin(), ids_.end(), 0);
  apply_regions();
  if (const void* bare = std::memchr(ids_.data(), no_phase, ids_.size())) {
    throw BadInput(
        fmt::format("geometry.image has the voxel value {}, which no phase covers. Add a [[phase]] with "
                    "these values, or a [material] for all that are left",
                    labels_[static_cast<const PhaseId*>(bare) - ids_.data()]));
  }
  return ids_;
}

void PhaseMap::look_up_labels() {
  labels_.resize(ids_.size());
  image_->read(planes_, labels_);
  const PhaseId background = phases_.front().labels || phases_.front().where ? no_phase : 0;
  for_each_row([&](Index first) {
    const Label* const labels = labels_.data() + first;
    PhaseId* const ids = ids_.data() + first;
    const int length = grid_.axes[X].cells();
    std::fill_n(ids, length, background);
    for (PhaseId id = 0; const Phase& phase : phases_) {
      const auto [low, high] = phase.labels.value_or(std::pair{1, 0});
      for (int i = 0; i < length; ++i) ids[i] = low <= labels[i] && labels[i] <= high ? id : ids[i];
      ++id;
    }
  });
}

void PhaseMap::apply_regions() {
  for (int id = 0; id < std::ssize(phases_); ++id) {
    if (!phases_[id].where) continue;
    for_each_value(*phases_[id].where, [&](Index cell, double where) {
      if (std::abs(where) > 0 && (ids_[cell] < id || ids_[cell] == no_phase)) ids_[cell] = static_cast<PhaseId>(id);
    });
  }
}

std::vector<double>& PhaseMap::sample(Formula Phase::* property) {
  std::vector<double>& values = sampled_;
  values.resize(ids_.size());
#pragma omp parallel for schedule(static)
  for (Index cell = 0; cell < std::ssize(ids_); ++cell) values[cell] = (phases_[ids_[cell]].*property).value();
  for (int id = 0; id < std::ssize(phases_); ++id) {
    if ((phases_[id].*property).is_constant()) continue;
    for_each_value(phases_[id].*property, [&](Index cell, double value) {
      if (ids_[cell] == id) values[cell] = value;
    });
  }

  const auto [least, allowed] = property == &Phase::source         ? std::pair{-unlimited, "finite"}
                                : property == &Phase::conductivity ? std::pair{0.0, "finite and zero or more"}
                                                                   : std::pair{DBL_MIN, "finite and positive"};
  if (const auto fault = find_fault(values, least)) {
    refuse_value(phases_[ids_[*fault]].*property, allowed, values[*fault], grid_,
                 centres_.place(planes_.begin, *fault, 0));
  }
  return values;
}

void PhaseMap::integrate(const std::vector<double>& weights, std::span<double> by_phase) const {
  const Axis& x = grid_.axes[X];
  std::vector<double> widths(x.cells());
  for (int i = 0; i < x.cells(); ++i) widths[i] = x.width(i);
  // By row first, so that the threads change no bit.
  const Index phases = std::ssize(phases_);
  std::vector<double> by_row(ids_.size() / x.cells() * phases);
  for_each_row([&](Index first) {
    double* const sums = by_row.data() + first / x.cells() * phases;
    for (int i = 0, end = 0; i < x.cells(); i = end) {
      double run = 0;
      for (; end < x.cells() && ids_[first + end] == ids_[first + i]; ++end) {
        run += weights.empty() ? widths[end] : widths[end] * weights[first + end];
      }
      sums[ids_[first + i]] += run;
    }
  });
  const int rows = grid_.axes[Y].cells();
  for (int row = 0; row < rows * planes_.size(); ++row) {
    const double area = grid_.axes[Y].width(row % rows) * grid_.axes[Z].width(planes_.begin + row / rows);
    for (Index id = 0; id < phases; ++id) by_phase[id] += area * by_row[row * phases + id];
  }
}

Checksum PhaseMap::checksum() const {
  const std::span<const Label> labels(labels_);
  const Index size = grid_.plane_size();
  Checksum sum = 0;
#pragma omp parallel for schedule(static) reduction(+ : sum)
  for (int n = 0; n < planes_.size(); ++n) {
    sum += plane_term(planes_.begin + n, std::as_bytes(labels.subspan(n * size, size)));
  }
  return sum;
}

ImageSurvey survey_image(const World& world, const Case& setup) {
  const std::vector<Phase>& phases = setup.solid->phases;
  Checksum checksum = 0;
  std::vector<double> volumes(phases.size());
  world.agree([&] {
    PhaseMap map(setup);
    for (const Range piece : map.pieces(setup.grid.slab(world.rank(), world.size()).planes)) {
      map.classify(piece);
      map.integrate({}, volumes);
      checksum += map.checksum();
    }
  });
  world.sum(volumes);
  double conducting = 0;
  for (std::size_t id = 0; id < phases.size(); ++id) conducting += phases[id].conductivity.is_zero() ? 0 : volumes[id];
  return {world.sum(checksum), conducting / setup.grid.volume()};
}

}  // namespace halocline
