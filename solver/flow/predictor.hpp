#pragma once

#include "kernels/flow/stencil_ops.hpp"
#include "solver/flow/boundary.hpp"
#include "solver/flow/forcing.hpp"

namespace halocline {

/// The explicit part of the equations: advection, forces, and the diffusion that is not implicit.
template <class Backend, class Real>
class Predictor {
 public:
  Predictor(FlowSlab<Backend, Real>& flow, const Boundary<Backend, Real>& boundary)
      : flow_(flow), case_(flow.setup), boundary_(boundary) {}

  const Forcing<Backend, Real>& forcing() const { return forcing_; }

  void advance(int stage, int from, int to) {
    with_flag(case_.is_heated(), [&](auto heated) {
      with_flag(case_.time.implicit != Implicit::none, [&](auto implicit) {
        unrolled<stage_count>([&](auto s) {
          if (s == stage) sweep_stage<s, decltype(heated)::value, decltype(implicit)::value>(from, to);
        });
      });
    });
    if (stage == stage_count - 1) rates_.start();
  }

  /// Those that the last stage has found, for the next dt.
  GatheredTally<RateTally> rates() { return rates_.finish(); }

  /// Writes the acceleration but for the pressure's part into the tendency's set, and the velocity at the cell centres
  /// into the idle one.
  void find_acceleration(int set) {
    with_flag(case_.is_heated(), [&](auto heated) {
      const SampleAcceleration<Real, heated> op{{},
                                                flow_.components(tendency_set),
                                                flow_.components(1 - set),
                                                forcing_.view(),
                                                physics_of<Real>(case_, Implicit::none)};
      sweep_between(flow_.potential_halo(), set, op, nullptr, {{op.acceleration[Z]}});
    });
  }

 private:
  template <int Stage, bool Heated, bool IsImplicit>
  void sweep_stage(int from, int to) {
    const RungeKuttaStage<Real, Stage, Heated, IsImplicit> op{flow_.components(to), flow_.components(tendency_set),
                                                              forcing_.view(),
                                                              physics_of<Real>(case_, case_.time.implicit)};
    typename decltype(op)::Totals* totals = nullptr;
    if constexpr (Stage == stage_count - 1) totals = rates_.mine();
    // An implicit stage has the potential's halo already, and its own results are not yet final.
    if constexpr (IsImplicit) {
      sweep_between({{flow_.pressure[0]}}, from, op, totals, {});
    } else {
      sweep_between(flow_.potential_halo(), from, op, totals, flow_.halo(to));
    }
  }

  /// Hides the halos of what `op` reads, and of what it writes, behind the planes that do not need them.
  template <class Op>
  void sweep_between(const HaloFields<Real>& read, int set, const Op& op, typename Op::Totals* totals,
                     const HaloFields<Real>& written) {
    const auto sweep_planes = [&](Range planes) { sweep(flow_.backend, boundary_.view(set), op, planes, totals); };
    in_phase(flow_.backend, "momentum", [&] { flow_.halos.overlap(read, sweep_planes, written); });
  }

  FlowSlab<Backend, Real>& flow_;
  const Case& case_;
  const Boundary<Backend, Real>& boundary_;
  Forcing<Backend, Real> forcing_{flow_};
  Reduction<Backend, RateTally> rates_{flow_.link};
};

}  // namespace halocline
