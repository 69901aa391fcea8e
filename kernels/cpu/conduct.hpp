// The CPU's sweep of conduction. A row's coefficients are looked up first, so that the loop along it vectorises.
#pragma once

#include "kernels/cpu/loops.hpp"
#include "kernels/heat/conduct.hpp"

namespace halocline {

/// The coefficients of one row at a time, taken in the order of memory. Each conductance is found once.
template <class Real, class Medium>
class RowCoefficients {
 public:
  RowCoefficients(const Conductor& body, const Medium& medium, int first_plane) : body_(body), medium_(medium) {
    for (int j = 0; j < body.grid.axis[Y].cells; ++j) across<Z>({0, j, first_plane - 1}, below_plane(j));
  }

  template <class Stored>
  void look_up(int j, int k, const Stored* values, bool with_bulk) {
    const Index start = body_.grid.offset({0, j, k});
    if (j == 0) across<Y>({0, -1, k}, north_.data());
    std::swap(south_, north_);
    across<Y>({0, j, k}, north_.data());
    std::copy_n(below_plane(j), length_, down_.data());
    up_ = below_plane(j);
    across<Z>({0, j, k}, up_);
    along(j, k, start);

    const auto expose = [&](int i) {
      walls_[i] = medium_.walls({i, j, k}, start + i, medium_.field()[start + i], values[i]);
    };
    const bool is_exposed = body_.is_exposed(Y, j) || body_.is_exposed(Z, k);
    if (std::exchange(was_exposed_, is_exposed)) std::ranges::fill(walls_, WallHeat<Real>{});
    for (int i = 0; i < length_; i += is_exposed ? 1 : std::max(length_ - 1, 1)) {
      if (is_exposed || body_.is_exposed(X, i)) expose(i);
    }
    if (!with_bulk) return;
    const auto look_up_bulk = [&](auto has_fields) {
      for (int i = 0; i < length_; ++i) {
        const Bulk<Real> bulk = medium_.template bulk<has_fields>({i, j, k}, start + i, body_.phase[start + i]);
        source_[i] = bulk.source;
        inv_capacity_[i] = bulk.inv_capacity;
        hold_[i] = bulk.hold;
        volume_[i] = bulk.volume;
      }
    };
    with_flag(!medium_.is_plain(), look_up_bulk);
  }

  Sides<Real> conductances(int i) const { return {west_[i], west_[i + 1], south_[i], north_[i], down_[i], up_[i]}; }
  WallHeat<Real> walls(int i) const { return {walls_[i].sink, walls_[i].inflow, walls_[i].gross}; }
  Bulk<Real> bulk(int i) const { return {source_[i], inv_capacity_[i], hold_[i], volume_[i]}; }

 private:
  Real* below_plane(int j) { return plane_.data() + Index{j} * length_; }

  /// Between the row that starts at `lower` and the next one along the axis.
  template <int Axis>
  void across(Cell lower, Real* out) const {
    if (body_.is_cut_off(Axis, lower[Axis]) || body_.is_cut_off(Axis, lower[Axis] + 1)) {
      std::fill_n(out, length_, 0);
      return;
    }
    const Medium medium = medium_;
    const auto* const below = medium.field() + body_.grid.offset(body_.grid.source(lower));
    const auto* const above = medium.field() + body_.grid.offset(body_.grid.source(stepped(lower, Axis, 1)));
    HALOCLINE_INDEPENDENT
    for (int i = 0; i < length_; ++i) {
      out[i] = medium.conductance({Axis, 1}, {i, lower[Y], lower[Z]}, below[i], above[i]);
    }
  }

  void along(int j, int k, Index start) {
    const Medium medium = medium_;
    Real* const out = west_.data();
    const auto* const stuff = medium.field() + start;
    const auto between = [&](int i, int next) { return medium.conductance({X, 1}, {i, j, k}, stuff[i], stuff[next]); };
    HALOCLINE_INDEPENDENT
    for (int i = 1; i < length_; ++i) out[i] = between(i - 1, i);
    out[0] = out[length_] = body_.is_cut_off(X, -1) ? 0 : between(length_ - 1, 0);
  }

  const Conductor& body_;
  const Medium& medium_;
  int length_ = body_.grid.axis[X].cells;
  std::vector<Real> west_ = std::vector<Real>(length_ + 1);
  std::vector<Real> south_ = std::vector<Real>(length_);
  std::vector<Real> north_ = south_;
  std::vector<Real> down_ = south_;
  std::vector<Real> plane_ = std::vector<Real>(body_.grid.plane_size());  // of the latest faces across z
  Real* up_ = nullptr;
  std::vector<Real> source_ = south_;
  std::vector<Real> inv_capacity_ = south_;
  std::vector<Real> hold_ = south_;
  std::vector<Real> volume_ = south_;
  std::vector<WallHeat<Real>> walls_ = std::vector<WallHeat<Real>>(length_);
  bool was_exposed_ = false;
};

template <class Medium, class Op>
HALOCLINE_VECTORISED void conduct_planes(const Conductor body, const typename Op::Stored* field, const Op op,
                                         Range planes, typename Op::Totals* partials) {
  using Real = typename Op::Real;
  const GridView<double>& grid = body.grid;
  const int length = grid.axis[X].cells;
  typename Medium::Tables tables;
  tables.load(body, 0, 1);
  const Medium medium(body, tables);
  RowCoefficients<Real, Medium> row(body, medium, planes.begin);
  RowTallies<typename Op::Totals> tallies(length);
  const auto row_of = [&](int j, int k) { return field + grid.offset(grid.source({0, j, k})); };

  for (int k = planes.begin; k < planes.end; ++k) {
    for (int j = 0; j < grid.axis[Y].cells; ++j) {
      const Index start = grid.offset({0, j, k});
      const auto* const here = field + start;
      const std::array beside{row_of(j - 1, k), row_of(j + 1, k), row_of(j, k - 1), row_of(j, k + 1)};
      row.look_up(j, k, here, Op::is_driven || body.inertia != nullptr);
      const auto visit = [&](int i, int west, int east) {
        const Real value = here[i];
        const Sides<Real> rises{here[west] - value,   here[east] - value,   beside[0][i] - value,
                                beside[1][i] - value, beside[2][i] - value, beside[3][i] - value};
        tallies.add(i, op(cell_heat<Real>(start + i, value, rises, row.conductances(i), row.walls(i), row.bulk(i)),
                          op.load(start + i)));
      };
      visit(0, grid.axis[X].source(-1), grid.axis[X].source(1));
      HALOCLINE_INDEPENDENT
      for (int i = 1; i < length - 1; ++i) visit(i, i - 1, i + 1);
      if (length > 1) visit(length - 1, length - 2, grid.axis[X].source(length));
    }
    partials[k - planes.begin] = tallies.take();
  }
}

template <class Op>
void conduct(Cpu& /*cpu*/, const Conductor& body, const typename Op::Stored* field, const Op& op, Range planes,
             typename Op::Totals* totals) {
  using Real = typename Op::Real;
  share_among_threads(planes.size(), totals, [&](Range run, auto* partials) {
    if (run.size() == 0) return;
    const Range part{planes.begin + run.begin, planes.begin + run.end};
    body.resistivities == nullptr ? conduct_planes<PairedMedium<Real>>(body, field, op, part, partials + run.begin)
                                  : conduct_planes<GradedMedium<Real>>(body, field, op, part, partials + run.begin);
  });
}

}  // namespace halocline
