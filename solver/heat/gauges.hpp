#pragma once

#include "comm/reduction.hpp"
#include "kernels/heat/gauge_ops.hpp"
#include "solver/grid/probes.hpp"
#include "solver/heat/heat_slab.hpp"

namespace halocline {

/// Reads a solid's temperature. Every call that is not const is collective.
template <class Backend, class Real>
class HeatGauges {
  using OnWall = MeasureWall<Real>;

 public:
  explicit HeatGauges(HeatSlab<Backend>& solid) : solid_(solid) {}

  /// `content` is this rank's part of the field's volume integral, in the back end's memory, where that is known.
  Results results(const Real* field, const Tally<1, 0>* content = nullptr) {
    const Grid& grid = case_.grid;
    if (content != nullptr) {
      for_each(solid_.backend, 1, Assign<Tally<1, 0>>{&totals_.mine()->volume, content});
    } else {
      for_each_cell(solid_.backend, solid_.body.grid, Integral<Real>{field}, &totals_.mine()->volume);
    }
    const Totals totals = add_walls(field);
    Results results{{"mean_temperature", totals.volume.value[0] / grid.volume()}};
    for (const Face face : grid.faces()) {
      results.emplace_back("heat_flux." + grid.face_name(face), totals.flux(grid, face));
    }
    probes_.add_results(SolidReader<Real>{solid_.body, field, case_.time.is_absent}, results);
    return results;
  }

  /// The mean flux along an axis over the mean gradient between its faces.
  double effective_conductivity(const Real* field, int axis) {
    const Totals totals = add_walls(field);
    const auto surface = [&](int end) {
      const auto& integrals = totals.walls.part[Face{axis, end}.index()].value;
      return integrals[OnWall::temperature] / integrals[OnWall::area];
    };
    const double flux = (totals.flux(case_.grid, {axis, 0}) - totals.flux(case_.grid, {axis, 1})) / 2;
    return flux * case_.grid.axes[axis].length() / (surface(0) - surface(1));
  }

  Results volume_fractions() const {
    const std::vector<Phase>& phases = case_.solid->phases;
    Results results;
    for (std::size_t id = 0; id < phases.size() && (phases.size() > 1 || phases[0].labels); ++id) {
      results.emplace_back("volume_fraction." + phases[id].name, solid_.material.volume_fraction(id));
    }
    return results;
  }

 private:
  struct Totals {
    typename Integral<Real>::Totals volume;
    Tallies<typename OnWall::Totals, face_count> walls;

    HALOCLINE_HD void add(const Totals& other) {
      volume.add(other.volume);
      walls.add(other.walls);
    }
    double flux(const Grid& grid, Face face) const {
      return walls.part[face.index()].value[OnWall::inflow] / grid.area(face);
    }
  };

  Totals add_walls(const Real* field) {
    for (const Face face : case_.grid.faces()) {
      if (!is_exposed(case_, face)) continue;
      for_each(solid_.backend, table_layout(case_.grid, solid_.slab, face).points(), OnWall{solid_.body, face, field},
               &totals_.mine()->walls.part[face.index()]);
    }
    return totals_.total();
  }

  HeatSlab<Backend>& solid_;
  const Case& case_ = solid_.setup;
  Reduction<Backend, Totals> totals_{solid_.link};
  Probes<Backend> probes_{solid_.link, case_, Temperature, "T"};
};

}  // namespace halocline
