#pragma once

#include <list>

#include "comm/reduction.hpp"
#include "kernels/flow/face_ops.hpp"
#include "solver/flow/face_rules.hpp"
#include "solver/flow/flow_slab.hpp"
#include "solver/flow/setup.hpp"
#include "solver/grid/sampling.hpp"
#include "solver/grid/state.hpp"
#include "solver/grid/timed_formula.hpp"

namespace halocline {

/// The values of every component on every face of the box. Those that change have a table for each set of fields.
template <class Backend, class Real>
class Boundary {
 public:
  /// One component on one face.
  struct Side {
    Face face;
    int component;
    FaceRule rule;
    FieldSet<Backend, double> tables;
    std::optional<TimedFormula<Backend>> formula;

    /// Null where the values are uniform, as are the rates of all that do not change.
    double* values(int set) const {
      if (rule.changes()) return tables[set];
      return rule.tables() > 0 && set != tendency_set ? tables[0] : nullptr;
    }
  };

  explicit Boundary(FlowSlab<Backend, Real>& flow) : flow_(flow), case_(flow.setup) {
    flow.world().agree([&] {
      for (const Face face : case_.grid.faces()) {
        for (const int c : case_.components()) add_side(face, c);
      }
    });
    driven_rate_ = flow.world().max(driven_rate_);
    exchange(0, true);
  }

  /// What the values that do not depend on time ask of dt.
  double driven_rate() const { return driven_rate_; }
  const std::list<Side>& sides() const { return sides_; }
  FlowView<Real> view(int set) const {
    return flow_.view(set, walls_[set],
                      std::ranges::any_of(sides_, [](const Side& side) { return side.rule.tables() > 0; }));
  }
  /// The points of a face on this rank.
  Index points(Face face) const { return table_layout(case_.grid, flow_.slab, face).points(); }

  double* table(int set, Face face, int component) const {
    const auto matches = [&](const Side& it) { return it.face.index() == face.index() && it.component == component; };
    return std::ranges::find_if(sides_, matches)->values(set);
  }

  /// `time` is in the back end's memory. With an `interval`, it samples the rates of change.
  void sample_formulas(int set, const double* time, double interval = 0) const {
    for (const Side& side : sides_) {
      if (side.formula) side.formula->sample(time, side.tables[set], interval);
    }
  }

  /// Fills the ghost rows of the tables that change, or of all.
  void exchange(int set, bool all = false) const {
    for (const int d : {X, Y}) {
      HaloFields<double> halo;
      for (const Side& side : sides_) {
        if (side.face.axis == d && (all ? side.rule.tables() > 0 : side.rule.changes())) {
          halo.fields.push_back(side.values(set));
        }
      }
      if (halo.fields.empty()) continue;
      const int row = table_layout(case_.grid, flow_.slab, {d, 0}).plane_size;
      Halos<Backend, double>(flow_.link, flow_.slab, row).exchange(halo);
    }
  }

  /// Adds weight * dt * (a component's offsets) to the layer of `field` that lies `depth` cells from a face.
  void add_values(int set, Face face, int component, double weight, const double* dt, Real* field,
                  int depth = 0) const {
    const Ghost<Real>& ghost = walls_[set][face.index()][component];
    if (ghost.scale == 0) return;
    for_each(flow_.backend, points(face),
             AddBoundaryValues<Real>{flow_.grid.view(), face, depth, ghost, weight, dt, field});
  }

 private:
  void add_side(Face face, int c) {
    const FaceRule rule(case_, face, c);
    const Formula& formula = case_.condition(face).values[c];
    const FieldLayout layout = table_layout(case_.grid, flow_.slab, face);
    Side& side = sides_.emplace_back(Side{face, c, rule, {flow_.backend, layout, rule.tables()}, std::nullopt});

    double largest = formula.is_constant() ? std::abs(formula.value()) : 0;
    if (rule.values == FaceRule::Values::fixed || rule.values == FaceRule::Values::timed) {
      const Points points(case_.grid, c, face);
      // For a formula in time, this only checks it.
      side.tables.fill(0, noting_largest(sample(formula, case_.grid, points), largest));
      if (rule.changes()) side.formula.emplace(flow_.backend, formula, points, layout.planes);
    }
    if (!formula.varies_in_time()) {
      driven_rate_ = std::max(driven_rate_, largest * rate_per_speed(case_.grid, c, face));
    }

    for (const int set : {0, 1, tendency_set}) {
      Ghost<Real>& ghost = walls_[set][face.index()][c];
      ghost.mirror = static_cast<Real>(rule.ghost.mirror);
      if (set == tendency_set && !rule.changes()) continue;
      ghost.scale = static_cast<Real>(rule.ghost.scale * (rule.tables() > 0 ? 1 : formula.value()));
      ghost.values = side.values(set);
    }
  }

  FlowSlab<Backend, Real>& flow_;
  const Case& case_;
  std::list<Side> sides_;
  std::array<Walls<Real>, 3> walls_;
  double driven_rate_ = 0;
};

}  // namespace halocline
