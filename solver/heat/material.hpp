#pragma once

#include "solver/grid/timed_formula.hpp"
#include "solver/heat/memory.hpp"
#include "solver/heat/method.hpp"
#include "solver/heat/phase_map.hpp"

namespace halocline {

/// The phases of one slab, their properties and their sources, in a back end's memory.
template <class Backend>
class Material {
 public:
  /// Collective.
  Material(Backend& backend, const World& world, const Case& setup, const Slab& slab)
      : backend_(backend),
        case_(setup),
        slab_(slab),
        layout_(heat_layout(setup, slab, world.size())),
        volumes_(phases_.size()),
        conductances_(phases_.size()) {
    world.agree([&] { load(); });
    world.sum(volumes_);
    world.sum(conductances_);
    tabulate_phases();
    if (has_paired_phases(setup)) tabulate_pairs();
  }

  void describe(Conductor& body) const {
    body.phase = ids_[0];
    body.phases = values_.data();
    body.phase_count = static_cast<int>(phases_.size());
    body.pair_conductances = pairs_.data();
    body.resistivities = fields_.resistivity > 0 ? resistivity_[0] : nullptr;
    body.capacities = fields_.capacity > 0 ? capacity_[0] : nullptr;
    body.source_fields = fields_.steady_source + fields_.timed_sources > 0 ? sources_[0] : nullptr;
  }

  /// `time` is in the back end's memory.
  void sample_sources(const double* time) const {
    for (const auto& [formula, out] : timed_) formula.sample(time, out);
  }

  double volume_fraction(std::size_t phase) const { return volumes_[phase] / case_.grid.volume(); }

  double mean_conductivity() const {
    double sum = 0;
    for (std::size_t id = 0; id < phases_.size(); ++id) {
      const Formula& conductivity = phases_[id].conductivity;
      sum += conductivity.is_constant() ? conductivity.value() * volumes_[id] : conductances_[id];
    }
    return sum / case_.grid.volume();
  }

 private:
  void load() {
    const bool has_sources = !std::ranges::all_of(phases_, &Formula::is_constant, &Phase::source);
    if (phases_.size() == 1 && fields_.count() == 0 && !has_sources) {
      const Axis& z = case_.grid.axes[Z];
      volumes_[0] = case_.grid.volume() * (z.faces[slab_.planes.end] - z.faces[slab_.planes.begin]) / z.length();
      return;
    }
    PhaseMap map(case_);
    for (const Range piece : map.pieces(slab_.planes)) {
      load_for_neighbours(map, piece, piece.begin);
      map.integrate({}, volumes_);
      if (fields_.capacity > 0) capacity_.put(0, piece.begin, map.sample(&Phase::heat_capacity));
      if (has_sources && fields_.steady_source == 0) map.sample(&Phase::source);  // only to check them
    }
    const auto load_ghost = [&](int k) {
      const int source = case_.grid.axes[Z].source(k);
      load_for_neighbours(map, {source, source + 1}, k);
    };
    for (int n = 0; n < layout_.ghosts_below; ++n) {
      if (slab_.rank_below) load_ghost(slab_.planes.begin - 1 - n);
      if (slab_.rank_above) load_ghost(slab_.planes.end + n);
    }
  }

  /// What other ranks need too. It goes to the planes from `first` on.
  void load_for_neighbours(PhaseMap& map, Range piece, int first) {
    ids_.put(0, first, map.classify(piece));
    if (fields_.steady_source > 0) sources_.put(0, first, map.sample(&Phase::source));
    if (fields_.resistivity == 0) return;
    std::vector<double>& values = map.sample(&Phase::conductivity);
    if (slab_.planes.contains(first)) map.integrate(values, conductances_);
#pragma omp parallel for schedule(static)
    for (double& value : values) value = resistivity_of(value);
    resistivity_.put(0, first, values);
  }

  static double resistivity_of(double conductivity) { return conductivity > 0 ? 1 / conductivity : insulating; }

  void tabulate_phases() {
    values_ = {backend_, std::ssize(phases_)};
    std::vector<PhaseValues> values;
    for (int next_field = fields_.steady_source; const Phase& phase : phases_) {
      const Formula& source = phase.source;
      double* field = nullptr;
      if (source.varies_in_space()) field = sources_[source.varies_in_time() ? next_field++ : 0];
      if (source.varies_in_time()) {
        Points points(case_.grid, Temperature);
        timed_.emplace_back(TimedFormula<Backend>(backend_, source, field != nullptr ? points : points.collapse(),
                                                  field != nullptr ? slab_.planes : Range{0, 1}),
                            field != nullptr ? field : &values_.data()[values.size()].source);
      }
      const double capacity = phase.heat_capacity.is_constant() ? phase.heat_capacity.value() : 1;
      values.push_back({1 / capacity, source.value(), capacity, resistivity_of(phase.conductivity.value()), field});
    }
    backend_.copy(values_.data(), values.data(), values.size() * sizeof(PhaseValues));
  }

  void tabulate_pairs() {
    std::vector<double> resistivities(phases_.size() + 1, insulating);
    for (std::size_t id = 0; id < phases_.size(); ++id) {
      resistivities[id] = resistivity_of(phases_[id].conductivity.value());
    }
    const auto& axes = case_.grid.axes;
    std::vector<double> table;
    for (const int d : {X, Y, Z}) {
      const double area = axes[(d + 1) % 3].width(0) * axes[(d + 2) % 3].width(0);
      for (const double below : resistivities) {
        for (const double above : resistivities) {
          table.push_back(series_conductance(area, axes[d].width(0) / 2 * (below + above)));
        }
      }
    }
    pairs_ = {backend_, table};
  }

  Backend& backend_;
  const Case& case_;
  const std::vector<Phase>& phases_ = case_.solid->phases;
  Slab slab_;
  FieldLayout layout_;
  MaterialFields fields_{case_};
  FieldSet<Backend, PhaseId> ids_{backend_, layout_, 1};
  FieldSet<Backend, double> resistivity_{backend_, layout_, fields_.resistivity};
  FieldSet<Backend, double> capacity_{backend_, layout_, fields_.capacity};
  FieldSet<Backend, double> sources_{backend_, layout_, fields_.steady_source + fields_.timed_sources};
  Buffer<Backend, PhaseValues> values_;
  Buffer<Backend, double> pairs_;
  std::vector<std::pair<TimedFormula<Backend>, double*>> timed_;  // with where each goes
  // By phase, over all ranks. The second is the integral of the conductivity, where that is a field.
  std::vector<double> volumes_;
  std::vector<double> conductances_;
};

}  // namespace halocline
