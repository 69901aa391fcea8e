// The stencil of conduction. It is one sweep on each back end, which every operation on the cells of a solid shares.
#pragma once

#include "kernels/heat/conductor.hpp"
#include "kernels/loops.hpp"

namespace halocline {

/// One cell. Its sink is that of its walls and of the inertia. The rest is set where Op::is_driven.
template <class Real>
struct CellHeat : Junction<Real> {
  WallHeat<Real> walls;
  Real volume;
  // Of the whole cell.
  Real source;
  Real hold;  // the inertia's part of the sink
  Real inv_capacity;
};

/// Calls op(cell, op.load(offset)) in every cell of `planes`, with a CellHeat<Op::Real> for the values of `field`. A
/// GPU issues the load early. The sweep reads the field and the load one plane to either side of the range.
template <class Op>
void conduct(Cpu& cpu, const Conductor& body, const typename Op::Stored* field, const Op& op, Range planes,
             typename Op::Totals* totals);
template <class Op>
void conduct(Gpu& gpu, const Conductor& body, const typename Op::Stored* field, const Op& op, Range planes,
             typename Op::Totals* totals);

// A sweep knows a cell's material as its Stuff, and has one of the two classes below turn that into conductances.

/// One byte for each cell, and a table.
template <class Real>
class PairedMedium {
  static constexpr int most = Conductor::max_paired_phases + 1;

 public:
  using Stuff = PhaseId;

  /// A copy close to the threads.
  struct Tables {
    std::array<std::array<Real, most * most>, 3> conductances;
    std::array<PhaseValues, most> phases;

    HALOCLINE_HD void load(const Conductor& body, int thread, int threads) {
      const int pairs = (body.phase_count + 1) * (body.phase_count + 1);
      for (int n = thread; n < 3 * pairs; n += threads) {
        conductances[n / pairs][n % pairs] = static_cast<Real>(body.pair_conductances[n]);
      }
      for (int n = thread; n < body.phase_count; n += threads) phases[n] = body.phases[n];
    }
  };

  HALOCLINE_HD PairedMedium(const Conductor& body, const Tables& tables)
      : tables_(tables),
        phase_(body.phase),
        phase_count_(body.phase_count),
        volume_(static_cast<Real>(halocline::volume(body.grid.spacings({})))),
        inv_volume_(1 / volume_) {}

  HALOCLINE_HD Stuff stuff(Index at) const { return read_only(phase_ + at); }
  HALOCLINE_HD Stuff insulator() const { return static_cast<Stuff>(phase_count_); }
  HALOCLINE_HD Real conductance(int d, Cell /*lower*/, int below, int above) const {
    return tables_.conductances[d][below * (phase_count_ + 1) + above];
  }
  HALOCLINE_HD const PhaseValues& values(Index /*at*/, int own) const { return tables_.phases[own]; }
  HALOCLINE_HD double resistivity(int own) const { return tables_.phases[own].resistivity; }
  HALOCLINE_HD Real volume(Cell /*cell*/) const { return volume_; }
  HALOCLINE_HD Real inv_volume(Cell /*cell*/) const { return inv_volume_; }

 private:
  const Tables& tables_;
  const PhaseId* phase_;
  int phase_count_;
  Real volume_;
  Real inv_volume_;
};

/// A field of resistivities, on any grid.
template <class Real>
class GradedMedium {
 public:
  using Stuff = double;

  struct Tables {
    HALOCLINE_HD void load(const Conductor& /*body*/, int /*thread*/, int /*threads*/) {}
  };

  HALOCLINE_HD GradedMedium(const Conductor& body, const Tables& /*tables*/) : body_(body) {}

  HALOCLINE_HD Stuff stuff(Index at) const { return read_only(body_.resistivities + at); }
  HALOCLINE_HD Stuff insulator() const { return insulating; }
  HALOCLINE_HD Real conductance(int d, Cell lower, Stuff below, Stuff above) const {
    return static_cast<Real>(body_.conductance(d, lower, below, above));
  }
  HALOCLINE_HD const PhaseValues& values(Index at, Stuff /*own*/) const {
    return body_.phases[read_only(body_.phase + at)];
  }
  HALOCLINE_HD double resistivity(Stuff own) const { return own; }
  HALOCLINE_HD Real volume(Cell cell) const { return static_cast<Real>(halocline::volume(body_.grid.spacings(cell))); }
  HALOCLINE_HD Real inv_volume(Cell cell) const { return reciprocal(volume(cell)); }

 private:
  const Conductor& body_;
};

/// What a cell has of its own, whatever its neighbours hold.
template <class Real>
struct Bulk {
  Real source;
  Real capacity;
  Real inv_capacity;

  template <class Medium, class Stuff>
  HALOCLINE_HD static Bulk of(const Conductor& body, const Medium& medium, Cell cell, Index at, Stuff own) {
    const PhaseValues& values = medium.values(at, own);
    return {static_cast<Real>(body.source(at, values)) * medium.volume(cell),
            static_cast<Real>(body.capacity(at, values)) * medium.volume(cell),
            static_cast<Real>(body.inv_capacity(at, values)) * medium.inv_volume(cell)};
  }
};

/// By face of a cell.
template <class Real>
using Sides = std::array<Real, face_count>;

template <class Real>
HALOCLINE_HD CellHeat<Real> cell_heat(Index at, Real value, const Sides<Real>& neighbours,
                                      const Sides<Real>& conductances, const WallHeat<Real>& walls,
                                      const Bulk<Real>& bulk, Real volume, Real inertia) {
  CellHeat<Real> cell{{at, value, 0, 0, walls.sink + inertia * bulk.capacity},
                      walls,
                      volume,
                      bulk.source,
                      inertia * bulk.capacity,
                      bulk.inv_capacity};
  unrolled<face_count>([&](auto n) {
    cell.inflow += conductances[n] * (neighbours[n] - value);
    cell.edges += conductances[n];
  });
  return cell;
}

}  // namespace halocline
