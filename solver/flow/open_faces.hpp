#pragma once

#include "solver/flow/boundary.hpp"
#include "solver/flow/fluxes.hpp"
#include "solver/flow/outlet_response.hpp"

namespace halocline {

/// Inlets and outlets: advances the values on the outlets, and keeps the net flux at zero.
template <class Backend, class Real>
class OpenFaces {
 public:
  OpenFaces(FlowSlab<Backend, Real>& flow, Boundary<Backend, Real>& boundary)
      : flow_(flow), backend_(flow.backend), case_(flow.setup), boundary_(boundary) {
    if (!outlets_.empty()) {
      // The root's serves all: on another processor, LAPACK might round otherwise.
      std::vector<OutletResponse> response{outlet_response(case_)};
      flow.world().broadcast(response);
      response_ = response.front();
    }
    for (int f = 0; f < face_count && outlets_.size() > 1; ++f) {
      weights_[f] = {backend_, moment_weights(case_.grid, Face::of(f))};
    }
    if (checks_leak_) tolerance_ = require_exit(case_);
    if (outlets_.empty() && !checks_leak_ && !open_.empty()) {
      correct_fluxes(0, {Purpose::observe}, nullptr);
      boundary_.exchange(0, true);
    }
  }

  bool are_none() const { return open_.empty(); }

  /// Gives the outlets the values next inside them.
  void start(int set) const {
    for (const Face face : outlets_) {
      for_each(backend_, boundary_.points(face), StartOutlet<Real>{boundary_.view(set), face, carried(set, face)});
    }
  }

  /// Needs the potential's halo.
  void advance(int stage, int from, int to) {
    if (outlets_.empty()) return;
    const FlowView<Real> view = boundary_.view(from);
    const Real* pressure = flow_.memory.pressure_fields > 0 ? flow_.pressure[0] : nullptr;
    FaceValues areas;
    FaceValues least_speeds;
    for (int f = 0; f < face_count; ++f) {
      areas[f] = case_.grid.area(Face::of(f));
      least_speeds[f] = viscous_speed(case_, Face::of(f));
    }
    for (const Face face : outlets_) {
      for_each(backend_, boundary_.points(face), MeasureOutlet<Real>{view, face, pressure},
               &outlet_sums_.mine()->part[face.index()]);
    }
    outlet_sums_.start();
    for_each(
        backend_, 1,
        BeginOutletStage{control_.data(), flow_.control.data(), outlet_sums_.finish(), areas, least_speeds, stage});
    for (const Face face : outlets_) {
      for_each(backend_, boundary_.points(face),
               AdvanceOutlet<Real>{view, face, control_.data(), stage, case_.fluid.viscosity, carried(to, face),
                                   carried(tendency_set, face)});
    }
  }

  /// Completes the Divergence of a set with what crosses the faces of the box, and has the outlets balance it.
  void add_outflow(int set, Purpose purpose, Real* divergence) {
    for (const Face face : open_) {
      const double weight = face.outward() / case_.grid.axes[face.axis].end_width(face.end);
      boundary_.add_values(set, face, face.axis, weight, nullptr, divergence);
    }
    if (!outlets_.empty()) correct_fluxes(set, purpose, divergence);
  }

  /// After the formulas are sampled, where there is no outlet.
  void balance_given(int set) {
    if (checks_leak_) correct_fluxes(set, {set == tendency_set ? Purpose::observe : Purpose::shift}, nullptr);
  }

  /// Throws BadInput, on every rank, if a step has met with fluxes that cannot balance.
  void require_no_leak() const {
    if (!checks_leak_) return;
    const OpenControl open = read_control();
    if (open.leak != 0) throw BadInput(describe_leak(case_, open.leak, open.leak_time));
  }

  void save(int set, State& state) const {
    for (const auto& side : boundary_.sides()) {
      if (side.rule.values != FaceRule::Values::carried) continue;
      const auto axis = side.component == Temperature ? std::nullopt : std::optional(side.component);
      state.fields.push_back({table_name(side), side.tables.stored(set), axis, side.face});
    }
    for (const Face face : outlets_) {
      state.scalars[acceleration_name(face)] = read_control().outlet[face.index()].acceleration;
    }
  }

  /// After `start`, whose values stay where the state has none. It does not communicate.
  void restore(int set, const SavedState& state, bool with_scalars) const {
    for (const auto& side : boundary_.sides()) {
      if (side.rule.values != FaceRule::Values::carried || !state.fields.contains(table_name(side))) continue;
      side.tables.fill(set, state.fields.at(table_name(side)));
    }
    if (!with_scalars) return;
    OpenControl open = read_control();
    for (const Face face : outlets_) open.outlet[face.index()].acceleration = state.scalars.at(acceleration_name(face));
    upload(backend_, control_.data(), open);
  }

 private:
  void correct_fluxes(int set, Purpose purpose, Real* divergence) {
    const GridView<Real>& grid = flow_.grid.view();
    for (const Face face : open_) {
      const double* velocity = boundary_.table(set, face, face.axis);
      if (velocity == nullptr) continue;
      for_each(backend_, boundary_.points(face), MeasureFlux<Real>{grid, face, velocity},
               &sums_.mine()->part[face.index()]);
    }
    sums_.start();
    if (outlets_.size() > 1) {
      PressureMoments<Real> moments{divergence, {}};
      for (int f = 0; f < face_count; ++f) {
        moments.weights[f] = weights_[f].data() + (f / 2 == Z ? flow_.slab.planes.begin : 0);
      }
      for_each_cell(backend_, grid, moments, moments_.mine());
      moments_.start();
    }
    if (outlets_.empty()) {
      for_each(backend_, 1,
               BalanceGivenFluxes{control_.data(), flow_.control.data(), sums_.finish(), tolerance_.relative,
                                  tolerance_.absolute, purpose});
    } else {
      for_each(
          backend_, 1,
          BalanceOutlets{control_.data(), flow_.control.data(), sums_.finish(), moments_.finish(), response_, purpose});
    }
    for (const Face face : outlets_.empty() ? open_ : outlets_) {
      for_each(backend_, boundary_.points(face),
               CorrectFlux<Real>{grid, face, control_.data(), boundary_.table(set, face, face.axis), divergence});
    }
  }

  Components<double> carried(int set, Face face) const {
    Components<double> tables{};
    for (const int c : case_.components()) {
      if (case_.condition(face).carries_out(c)) tables[c] = boundary_.table(set, face, c);
    }
    return tables;
  }

  std::string table_name(const typename Boundary<Backend, Real>::Side& side) const {
    return case_.grid.component_name(side.component) + "_" + case_.grid.face_name(side.face);
  }
  std::string acceleration_name(Face face) const { return "outlet_acceleration_" + case_.grid.face_name(face); }
  OpenControl read_control() const { return download(backend_, control_.data()); }

  FlowSlab<Backend, Real>& flow_;
  Backend& backend_;
  const Case& case_;
  Boundary<Backend, Real>& boundary_;
  std::vector<Face> open_ = case_.open_faces();
  std::vector<Face> outlets_ = case_.outlets();
  bool checks_leak_ = has_changing_given_fluxes(case_);
  FluxTolerance tolerance_;
  OutletResponse response_;
  std::array<Buffer<Backend, double>, face_count> weights_;  // of the moments
  Buffer<Backend, OpenControl> control_{backend_, 1};
  Reduction<Backend, OutletSums> outlet_sums_{flow_.link};
  Reduction<Backend, FaceSums> sums_{flow_.link};
  Reduction<Backend, Tally<face_count, 0>> moments_{flow_.link};
};

}  // namespace halocline
