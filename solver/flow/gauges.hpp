#pragma once

#include "kernels/flow/control_ops.hpp"
#include "kernels/flow/stencil_ops.hpp"
#include "solver/flow/boundary.hpp"
#include "solver/grid/volume_mean.hpp"

namespace halocline {

/// Reads the flow in a set between steps. It works in the tendency's fields, and changes no bit of the run.
template <class Backend, class Real>
class Gauges {
 public:
  Gauges(FlowSlab<Backend, Real>& flow, Boundary<Backend, Real>& boundary)
      : flow_(flow), case_(flow.setup), boundary_(boundary) {}

  Results results(int set) {
    using Measure = MeasureFlow<Real>;
    read(set, Measure{}, measures_.mine());
    const auto totals = measures_.total().value;
    const FlowControl control = flow_.read_control();
    const Grid& grid = case_.grid;
    Results results{{"kinetic_energy", totals[Measure::energy] / grid.volume()},
                    {"dissipation", case_.fluid.viscosity * totals[Measure::squared_gradients] / grid.volume()},
                    {"max_divergence", totals[Measure::max_divergence]}};
    for (const int c : grid.named_axes()) {
      const bool is_held = case_.fluid.bulk_velocity[c].has_value();
      const bool is_forced = !case_.fluid.force[c].is_zero() || case_.fluid.buoyancy[c] != 0;
      if (is_held || (is_forced && grid.axes[c].periodic)) {
        results.emplace_back("bulk_velocity." + grid.axis_name(c), totals[Measure::momentum_x + c] / grid.volume());
      }
      if (is_held) {
        const double dt = control.clock.dt;
        results.emplace_back("bulk_force." + grid.axis_name(c), dt > 0 ? control.impulse[c] / dt : 0);
      }
    }
    if (case_.is_heated()) results.emplace_back("mean_temperature", mean_.of(flow_.sets[set][Temperature]));
    results.append_range(on_faces(set, control.clock.step));
    return results;
  }

  /// The last of the results. A row of history and a sample at one step share them. Needs the potential's halo.
  const Results& on_faces(int set, Index step) {
    if (std::exchange(faces_step_, step) != step) on_faces_ = measure_faces(set);
    return on_faces_;
  }

  void remove_mean(Real* field) { mean_.remove_from(field); }

  /// The reciprocal of the largest stable dt, were the diffusion along those axes implicit.
  double rate(int set, Implicit implicit) {
    const Physics<Real> physics = physics_of<Real>(case_, implicit);
    with_flag(case_.is_heated(),
              [&](auto heated) { read(set, MeasureRates<Real, heated>{{}, physics}, rates_.mine()); });
    return combined_rate(rates_.total(), buoyancy_of(case_));
  }

  /// The velocity on its faces, and the temperature.
  std::vector<Field> fields(int set) {
    correct_velocity(set, false);
    std::vector<Field> fields;
    for (const int c : case_.components()) {
      const auto axis = c == Temperature ? std::nullopt : std::optional(c);
      fields.push_back({case_.grid.component_name(c), holder(set, c).stored(c), axis});
    }
    return fields;
  }

  /// Those of the velocity's components and the temperature that are among the variables, at the cell centres.
  std::vector<Field> centred(int set, const std::set<std::string>& variables) {
    const auto is_wanted = [&](int c) { return variables.contains(case_.grid.component_name(c)); };
    if (std::ranges::any_of(case_.grid.named_axes(), is_wanted)) correct_velocity(set, true);
    std::vector<Field> fields;
    for (const int c : case_.components()) {
      if (is_wanted(c)) fields.push_back({case_.grid.component_name(c), holder(set, c).stored(c)});
    }
    return fields;
  }

  /// Those of the vorticity and Q that are among the variables. They go into the idle set from its second field on,
  /// and then into the spare fields.
  std::vector<Field> rotation(int set, const std::set<std::string>& variables) {
    // A 2-D case has its y along Z.
    SampleRotation<Real> op{{}, {}, case_.grid.dimensions == 2 ? Real{-1} : 1};
    std::vector<Field> fields;
    for (const auto& [name, part] : rotation_variables(case_.grid)) {
      if (!variables.contains(name)) continue;
      const int place = 1 + static_cast<int>(fields.size());
      const int idle = flow_.memory.components;
      const auto& holder = place < idle ? flow_.sets[1 - set] : flow_.spare;
      op.out[part] = holder[place % idle];
      fields.push_back({name, holder.stored(place % idle)});
    }
    if (!fields.empty()) read(set, op, nullptr);
    return fields;
  }

  /// The largest change of any value since the last call.
  double change(int set) {
    correct_velocity(set, false);
    for (int n = 0; const int c : case_.components()) {
      for_each_cell(flow_.backend, flow_.grid.view(), KeepField<Real>{holder(set, c)[c], kept_[n++]}, change_.mine());
    }
    return change_.total().value[0];
  }

 private:
  /// The means over each face of the conductive flux and the shear, and the flow rates. Needs the potential's halo.
  Results measure_faces(int set) {
    const Grid& grid = case_.grid;
    Results results;
    if (boundary_.sides().empty()) return results;
    for (const Face face : grid.faces()) {
      for_each(flow_.backend, boundary_.points(face), MeasureFace<Real>{boundary_.view(set), face},
               &integrals_.mine()->part[face.index()]);
    }
    const auto integrals = integrals_.total().part;
    for (const Face face : grid.faces()) {
      const auto& integral = integrals[face.index()].value;
      const std::string name = grid.face_name(face);
      if (case_.is_open(face)) results.emplace_back("flow_rate." + name, integral[MeasureFace<Real>::inflow]);
      for (const int c : case_.components()) {
        const double flux = coefficient_of(case_, c) * integral[c] / grid.area(face);
        if (c == Temperature) {
          results.emplace_back("heat_flux." + name, 0 - flux);
        } else if (c != face.axis && case_.condition(face).flow == FaceCondition::Flow::given) {
          results.emplace_back("wall_shear." + name + "." + grid.axis_name(c), flux);
        }
      }
    }
    return results;
  }

  template <class Op>
  void read(int set, const Op& op, typename Op::Totals* totals) {
    flow_.halos.exchange(flow_.potential_halo());
    sweep(flow_.backend, boundary_.view(set), op, flow_.grid.view().planes(), totals);
  }

  void correct_velocity(int set, bool at_centres) {
    read(set, SampleVelocity<Real>{{}, flow_.components(tendency_set), at_centres}, nullptr);
  }

  /// Where a component is, after `correct_velocity`.
  const FieldSet<Backend, Real>& holder(int set, int c) const {
    return flow_.sets[c == Temperature ? set : tendency_set];
  }

  FlowSlab<Backend, Real>& flow_;
  const Case& case_;
  Boundary<Backend, Real>& boundary_;
  FieldSet<Backend, Real> kept_{flow_.backend, flow_.memory.layout, flow_.memory.kept_fields};
  Reduction<Backend, typename MeasureFlow<Real>::Totals> measures_{flow_.link};
  VolumeMean<Backend, Real> mean_{flow_.link, flow_.grid.view(), case_.grid.volume()};
  Reduction<Backend, RateTally> rates_{flow_.link};
  Reduction<Backend, typename KeepField<Real>::Totals> change_{flow_.link};
  Reduction<Backend, Tallies<typename MeasureFace<Real>::Totals, face_count>> integrals_{flow_.link};
  Results on_faces_;
  Index faces_step_ = -1;
};

}  // namespace halocline
