#pragma once

#include "comm/reduction.hpp"
#include "kernels/heat/gauge_ops.hpp"
#include "solver/grid/probes.hpp"
#include "solver/heat/heat_slab.hpp"

namespace halocline {

/// Reads a solid's temperature. Every call that is not const is collective.
template <class Backend, class Real>
class HeatGauges {
  using OnWalls = MeasureWalls<Real>;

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
    const Totals totals = with_walls(field, OnWalls::flux);
    Results results{{"mean_temperature", totals.volume.value[0] / grid.volume()}};
    for (const Face face : grid.faces()) {
      results.emplace_back("heat_flux." + grid.face_name(face), totals.flux(grid, face));
    }
    probes_.add_results(SolidReader<Real>{solid_.body, field, case_.time.is_absent}, results);
    return results;
  }

  /// The mean flux along an axis over the mean gradient between its faces.
  double effective_conductivity(const Real* field, int axis) {
    const Totals totals = with_walls(field, OnWalls::flux);
    const auto temperatures = with_walls(field, OnWalls::temperature).walls.value;
    const auto areas = with_walls(field, OnWalls::one).walls.value;
    const auto surface = [&](int end) { return temperatures[2 * axis + end] / areas[2 * axis + end]; };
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
    typename OnWalls::Totals walls;

    HALOCLINE_HD void add(const Totals& other) {
      volume.add(other.volume);
      walls.add(other.walls);
    }
    double flux(const Grid& grid, Face face) const { return walls.value[face.index()] / grid.area(face); }
  };

  Totals with_walls(const Real* field, typename OnWalls::Integrand integrand) {
    OnWalls measure{solid_.body, {}, integrand, field};
    for (int n = 0; n < face_count; ++n) {
      const bool counts = solid_.body.walls[n].kind != Wall::closed;
      measure.starts[n + 1] =
          measure.starts[n] + (counts ? table_layout(case_.grid, solid_.slab, Face::of(n)).points() : 0);
    }
    for_each(solid_.backend, measure.starts.back(), measure, &totals_.mine()->walls);
    return totals_.total();
  }

  HeatSlab<Backend>& solid_;
  const Case& case_ = solid_.setup;
  Reduction<Backend, Totals> totals_{solid_.link};
  Probes<Backend> probes_{solid_.link, case_, Temperature, "T"};
};

}  // namespace halocline
