// A solid on one slab, as kernels see it: its material, its sources and its walls.
#pragma once

#include <cmath>
#include <limits>

#include "kernels/grid_view.hpp"
#include "kernels/network/network.hpp"

namespace halocline {

using PhaseId = std::uint8_t;

inline constexpr double insulating = std::numeric_limits<double>::infinity();  // as a resistivity

/// What a phase has wherever no field says otherwise. All but the resistivity are per unit volume.
struct alignas(16) PhaseValues {
  double inv_capacity;
  double source;
  double capacity;
  double resistivity;
  const double* source_field;
};

/// One value for each point of a face, or with a stride of 0 one for all.
struct WallValues {
  const double* values;
  int stride;

  HALOCLINE_HD double operator[](Index point) const { return read_only(values + point * stride); }
};

struct Wall {
  enum Kind { closed, flux, level };

  Kind kind = closed;
  WallValues value{};       // the flux into the box, or the temperature outside
  WallValues resistance{};  // 1 / h, between that temperature and the face
};

/// What a cell exchanges through the faces of the box.
template <class Real>
struct WallHeat {
  Real sink = 0;  // the conductance to the temperatures outside
  Real inflow = 0;
  Real gross = 0;  // the sum of the magnitudes

  HALOCLINE_HD void add(const WallHeat& other) {
    *this = {sink + other.sink, inflow + other.inflow, gross + other.gross};
  }

  template <class Other>
  HALOCLINE_HD WallHeat<Other> rounded() const {
    return {static_cast<Other>(sink), static_cast<Other>(inflow), static_cast<Other>(gross)};
  }
};

/// The conductance between two cells in series: their conductivities' harmonic mean, weighted by their widths.
HALOCLINE_HD double series_conductance(double area, double resistance) {
  return resistance < insulating ? area * reciprocal(resistance) : 0;
}

/// Through one face of a cell, from a temperature that is higher by `rise` and from a flux. An insulator takes neither.
HALOCLINE_HD WallHeat<double> heat_through(const Spacings<double>& h, int axis, double resistivity, double resistance,
                                           double rise, double flux) {
  const double area = face_area(h, axis);
  const double sink = series_conductance(area, h[axis].width / 2 * resistivity + resistance);
  const double inflow = resistivity < insulating ? sink * rise + area * flux : 0;
  return {sink, inflow, std::abs(inflow)};
}

struct Conductor {
  static constexpr int max_phases = 255;
  /// With this many phases at most, constant on a uniform grid, conductances come from a table of their pairs.
  static constexpr int max_paired_phases = 15;

  GridView<double> grid;
  const PhaseId* phase;
  const PhaseValues* phases;
  int phase_count;
  // One or the other. The table is [axis][phase][phase], and has one more phase, which insulates.
  const double* pair_conductances;
  const double* resistivities;
  const double* capacities;     // null where the phases give them, as they do beside that table
  const double* source_fields;  // the first of them, or null
  std::array<Wall, face_count> walls;
  bool has_varying_walls;  // along a face
  /// An implicit stage holds each cell to its start with this times its heat capacity. Null for none.
  const double* inertia;

  HALOCLINE_HD double read_inertia() const { return inertia != nullptr ? *inertia : 0; }
  HALOCLINE_HD double resistivity(Index at) const {
    return resistivities != nullptr ? read_only(resistivities + at) : phases[read_only(phase + at)].resistivity;
  }
  HALOCLINE_HD double capacity(Index at, const PhaseValues& values) const {
    return capacities != nullptr ? read_only(capacities + at) : values.capacity;
  }
  HALOCLINE_HD double inv_capacity(Index at, const PhaseValues& values) const {
    return capacities != nullptr ? reciprocal(read_only(capacities + at)) : values.inv_capacity;
  }
  HALOCLINE_HD double source(Index at, const PhaseValues& values) const {
    return source_fields != nullptr && values.source_field != nullptr ? read_only(values.source_field + at)
                                                                      : values.source;
  }

  /// Whether cell i of an axis conducts nothing to the slab: it is behind a wall, or the image of a lone cell.
  HALOCLINE_HD bool is_cut_off(int d, int i) const {
    return grid.axis[d].is_past_wall(i) || (grid.axis[d].cells == 1 && i != 0);
  }

  /// Across a face of a cell, from its resistivity and its neighbour's. Both cells get the same bits.
  HALOCLINE_HD double conductance(Face face, Cell cell, double own, double other) const {
    const double* width = grid.axis[face.axis].width + cell[face.axis] + face.end - 1;
    const auto [below, above] = face.end == 0 ? std::pair{other, own} : std::pair{own, other};
    return series_conductance(2 * face_area(grid.spacings(cell), face.axis),
                              std::fma(read_only(width), below, read_only(width + 1) * above));
  }

  /// Calls visit(offset, conductance) for those with which the cell exchanges heat. A sweep does this faster.
  template <class Visit>
  HALOCLINE_HD void for_each_neighbour(Cell cell, Visit visit) const {
    const double own = resistivity(grid.offset(cell));
    unrolled<face_count>([&](auto n) {
      constexpr Face face = Face::of(n);
      const Cell next = stepped(cell, face.axis, face.outward());
      if (is_cut_off(face.axis, next[face.axis])) return;
      const Index to = grid.offset(grid.source(next));
      const double other = resistivity(to);
      if (own == insulating || other == insulating) return;
      visit(to, conductance(face, cell, own, other));
    });
  }

  /// Whether cell i of the face's axis touches it.
  HALOCLINE_HD bool touches(Face face, int i) const { return grid.axis[face.axis].is_past_wall(i + face.outward()); }
  /// Whether it touches a face of that axis through which heat may pass.
  HALOCLINE_HD bool is_exposed(int d, int i) const {
    const auto is_open = [&](Face face) { return walls[face.index()].kind != Wall::closed && touches(face, i); };
    return is_open({d, 0}) || is_open({d, 1});
  }

  HALOCLINE_HD WallHeat<double> wall_heat(Face face, Cell cell, double cell_resistivity, double temperature) const {
    const Wall& wall = walls[face.index()];
    if (wall.kind == Wall::closed) return {};
    const Index point = grid.face_point(face.axis, cell);
    const bool is_flux = wall.kind == Wall::flux;
    return heat_through(grid.spacings(cell), face.axis, cell_resistivity, is_flux ? insulating : wall.resistance[point],
                        wall.value[point] - temperature, is_flux ? wall.value[point] : 0);
  }

  /// Through all the faces that a cell touches.
  template <class Real>
  HALOCLINE_HD WallHeat<Real> wall_heat(Cell cell, double cell_resistivity, Real temperature) const {
    WallHeat<double> all;
    unrolled<face_count>([&](auto n) {
      constexpr Face face = Face::of(n);
      if (touches(face, cell[face.axis])) all.add(wall_heat(face, cell, cell_resistivity, temperature));
    });
    return all.rounded<Real>();
  }

  /// The temperature on a face, beside a cell that conducts.
  HALOCLINE_HD double surface(Face face, Cell cell, double cell_resistivity, double temperature) const {
    const Spacings<double> h = grid.spacings(cell);
    const double flux = wall_heat(face, cell, cell_resistivity, temperature).inflow / face_area(h, face.axis);
    return temperature + flux * h[face.axis].width / 2 * cell_resistivity;
  }
};

/// The cells of a conductor as a network, numbered by their offsets.
struct CellNetwork {
  int nodes;
  Conductor body;
  std::array<const double*, 3> centres;  // along each axis, from cell -1 on

  template <class Visit>
  HALOCLINE_HD void for_each_edge(int node, Visit visit) const {
    if (body.resistivity(node) == insulating) return;
    body.for_each_neighbour(body.grid.cell_at(node),
                            [&](Index to, double edge) { visit(static_cast<int>(to), as_conductance(edge)); });
  }

  HALOCLINE_HD Vec3 centre(int node) const {
    const Cell cell = body.grid.cell_at(node);
    return {centres[X][cell[X]], centres[Y][cell[Y]], centres[Z][cell[Z]]};
  }
};

}  // namespace halocline
