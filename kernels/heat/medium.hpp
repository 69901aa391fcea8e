// Where a sweep of conduction finds a cell's coefficients.
#pragma once

#include "kernels/heat/conductor.hpp"

namespace halocline {

/// What a cell has of its own, whatever its neighbours hold.
template <class Real>
struct alignas(16) Bulk {
  Real source;
  Real inv_capacity;
  Real hold;
  Real volume;

  HALOCLINE_HD static Bulk of(double source, double capacity, double inv_capacity, double inertia, double volume) {
    return {static_cast<Real>(source * volume), static_cast<Real>(inv_capacity * reciprocal(volume)),
            static_cast<Real>(inertia * capacity * volume), static_cast<Real>(volume)};
  }
};

/// Out of line, because few cells come here and it would cost all of them a GPU's registers.
template <class Real>
HALOCLINE_COLD WallHeat<Real> exact_wall_heat(const Conductor& body, Cell cell, Index at, Real temperature) {
  return body.wall_heat<Real>(cell, body.resistivity(at), temperature);
}

// A sweep knows a cell's material as its Stuff, and has one of the two classes below turn that into coefficients.

/// One byte for each cell, and tables.
template <class Real>
class PairedMedium {
  static constexpr int most = Conductor::max_paired_phases + 1;
  /// Of the tables of pairs. It is odd, to spread their rows over the banks of shared memory.
  static constexpr int pitch = most + 1;

 public:
  using Stored = PhaseId;
  using Stuff = int;

  /// Close to the threads.
  struct Tables {
    struct alignas(16) Exchange {
      Real sink;
      Real level;
      Real flux;
    };

    std::array<std::array<Real, std::size_t{most} * pitch>, 3> conductances;
    std::array<Bulk<Real>, most> bulks;
    std::array<const double*, most> source_fields;
    std::array<std::array<Exchange, most>, face_count> walls;  // unless they vary

    HALOCLINE_HD void load(const Conductor& body, int thread, int threads) {
      const int count = body.phase_count + 1;
      for (int n = thread; n < 3 * count * count; n += threads) {
        conductances[n / count / count][n / count % count * pitch + n % count] =
            static_cast<Real>(body.pair_conductances[n]);
      }
      for (int id = thread; id < body.phase_count; id += threads) {
        const PhaseValues& phase = body.phases[id];
        bulks[id] = Bulk<Real>::of(phase.source, phase.capacity, phase.inv_capacity, body.read_inertia(),
                                   volume(body.grid.spacings({})));
        source_fields[id] = phase.source_field;
        if (body.has_varying_walls) continue;
        unrolled<face_count>([&](auto n) {
          const Wall& wall = body.walls[n];
          const double level = wall.kind == Wall::level ? wall.value[0] : 0;
          const WallHeat<double> heat = body.wall_heat(Face::of(n), {}, phase.resistivity, level);
          walls[n][id] = {static_cast<Real>(heat.sink), static_cast<Real>(level), static_cast<Real>(heat.inflow)};
        });
      }
    }
  };

  HALOCLINE_HD PairedMedium(const Conductor& body, const Tables& tables) : body_(body), tables_(tables) {}

  HALOCLINE_HD const Stored* field() const { return body_.phase; }
  HALOCLINE_HD Stuff insulator() const { return body_.phase_count; }

  /// Across a face of `cell`.
  HALOCLINE_HD Real conductance(Face face, Cell /*cell*/, Stuff own, Stuff other) const {
    return tables_.conductances[face.axis][own * pitch + other];
  }

  /// Whether `bulk` may be called without `Fields`.
  HALOCLINE_HD bool is_plain() const { return body_.source_fields == nullptr; }

  template <bool Fields>
  HALOCLINE_HD Bulk<Real> bulk(Cell /*cell*/, Index at, int own) const {
    Bulk<Real> bulk = tables_.bulks[own];
    const double* const sources = Fields ? tables_.source_fields[own] : nullptr;
    if (sources != nullptr) bulk.source = static_cast<Real>(read_only(sources + at)) * bulk.volume;
    return bulk;
  }

  /// Unless the walls vary.
  HALOCLINE_HD WallHeat<Real> wall(int d, int end, Cell /*cell*/, Stuff own, Real temperature) const {
    const auto [sink, level, flux] = tables_.walls[2 * d + end][own];
    const Real inflow = sink * (level - temperature) + flux;
    return {sink, inflow, std::abs(inflow)};
  }

  HALOCLINE_HD WallHeat<Real> walls(Cell cell, Index at, Stuff own, Real temperature) const {
    if (body_.has_varying_walls) return exact_wall_heat(body_, cell, at, temperature);
    WallHeat<Real> all;
    unrolled<face_count>([&](auto n) {
      if (!body_.touches(Face::of(n), cell[n / 2])) return;
      all.add(wall(n / 2, n % 2, cell, own, temperature));
    });
    return all;
  }

 private:
  const Conductor& body_;
  const Tables& tables_;
};

/// A field of resistivities, on any grid.
template <class Real>
class GradedMedium {
 public:
  using Stored = double;
  using Stuff = double;

  struct Tables {
    struct Outside {
      double resistance;
      double level;
      double flux;
    };

    std::array<PhaseValues, Conductor::max_phases> phases;
    std::array<Outside, face_count> walls;  // unless they vary

    HALOCLINE_HD void load(const Conductor& body, int thread, int threads) {
      for (int id = thread; id < body.phase_count; id += threads) phases[id] = body.phases[id];
      for (int n = thread; n < face_count && !body.has_varying_walls; n += threads) {
        const Wall& wall = body.walls[n];
        walls[n] = wall.kind == Wall::level ? Outside{wall.resistance[0], wall.value[0], 0}
                                            : Outside{insulating, 0, wall.kind == Wall::flux ? wall.value[0] : 0};
      }
    }
  };

  HALOCLINE_HD GradedMedium(const Conductor& body, const Tables& tables) : body_(body), tables_(tables) {}

  HALOCLINE_HD const Stored* field() const { return body_.resistivities; }
  HALOCLINE_HD Stuff insulator() const { return insulating; }
  HALOCLINE_HD Real conductance(Face face, Cell cell, Stuff own, Stuff other) const {
    return static_cast<Real>(body_.conductance(face, cell, own, other));
  }
  HALOCLINE_HD bool is_plain() const { return true; }

  template <bool Fields>
  HALOCLINE_HD Bulk<Real> bulk(Cell cell, Index at, int phase) const {
    const PhaseValues& values = tables_.phases[phase];
    return Bulk<Real>::of(body_.source(at, values), body_.capacity(at, values), body_.inv_capacity(at, values),
                          inertia_, volume(body_.grid.spacings(cell)));
  }

  /// Unless the walls vary.
  HALOCLINE_HD WallHeat<Real> wall(int d, int end, Cell cell, Stuff own, Real temperature) const {
    const auto [resistance, level, flux] = tables_.walls[2 * d + end];
    return heat_through(body_.grid.spacings(cell), d, own, resistance, level - temperature, flux)
        .template rounded<Real>();
  }

  HALOCLINE_HD WallHeat<Real> walls(Cell cell, Index at, Stuff /*own*/, Real temperature) const {
    return exact_wall_heat(body_, cell, at, temperature);
  }

 private:
  const Conductor& body_;
  const Tables& tables_;
  double inertia_ = body_.read_inertia();
};

}  // namespace halocline
