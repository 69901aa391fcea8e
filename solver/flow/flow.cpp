#include "solver/flow/flow.hpp"

#include <algorithm>
#include <variant>

#include "comm/halos.hpp"
#include "comm/links.hpp"
#include "comm/reduction.hpp"
#include "kernels/flow/control_ops.hpp"
#include "kernels/sweep.hpp"
#include "solver/elliptic/poisson.hpp"
#include "solver/flow/setup.hpp"
#include "solver/grid/slab_grid.hpp"

namespace halocline {
namespace {

/// Three Runge-Kutta stages with a projection after each.
///
/// The velocity is always `predicted - grad(potential) + shift`; see kernels/flow/velocity.hpp. A stage reads one of
/// two sets of fields and writes the other, and the pressure solver then works in the set that was read.
template <class Backend>
class Flow final : public Model {
 public:
  Flow(Link<Backend>& link, const Case& setup)
      : link_(link), backend_(link.backend()), case_(setup), slab_(setup.grid.slab(world().rank(), world().size())) {
    rule_ = step_rule(case_, load_force());
    // A step ends in the other set, so there is one recording for each set that it may start from.
    for (const int from : {0, 1}) {
      replay_[from] = backend_.record([this, from] { step(velocity_[from], velocity_[1 - from]); });
    }
  }

  void start() override {
    load_velocity([&](int c) { return initial_velocity(case_, c); });
    project(current(), idle());
    FlowControl control = read_control();
    control.clock.rate = measure().value[MeasureFlow::max_rate];
    write_control(control);
  }

  void restore(const State& state, bool case_changed) override {
    load_velocity([&](int c) {
      const auto field = std::ranges::find(state.fields, case_.grid.velocity_name(c), &Field::name);
      if (field == state.fields.end()) throw BadInput("the checkpoint has no field " + case_.grid.velocity_name(c));
      return field->values;
    });
    FlowControl control{state.clock};
    for (const int c : case_.grid.named_axes()) control.impulse[c] = state.scalars.at(impulse_name(c));
    if (case_changed) control.clock.rate = measure().value[MeasureFlow::max_rate];
    write_control(control);
  }

  void advance(int steps) override {
    [[maybe_unused]] const auto range = Backend::trace("steps");
    for (int n = 0; n < steps; ++n, current_ = 1 - current_) replay_[current_]();
  }

  Clock clock() override { return read_control().clock; }

  Results results() override {
    const auto totals = measure().value;
    const FlowControl control = read_control();
    const Grid& grid = case_.grid;
    Results results{{"kinetic_energy", totals[MeasureFlow::energy] / grid.volume()},
                    {"dissipation", totals[MeasureFlow::dissipation] / grid.volume()},
                    {"max_divergence", totals[MeasureFlow::max_divergence]}};
    for (const int c : grid.named_axes()) {
      const bool is_held = case_.fluid.bulk_velocity[c].has_value();
      const Formula& force = case_.fluid.force.components[c];
      const bool is_forced = !force.is_constant() || force.value() != 0;
      if (is_held || (is_forced && grid.axes[c].periodic)) {
        results.emplace_back("bulk_velocity." + grid.axis_name(c), totals[MeasureFlow::momentum_x + c] / grid.volume());
      }
      if (is_held) {
        const double dt = control.clock.dt;
        results.emplace_back("bulk_force." + grid.axis_name(c), dt > 0 ? control.impulse[c] / dt : 0);
      }
    }
    return results;
  }

  std::vector<Field> snapshot() override {
    PlaneSource pressure = solve_pressure();
    std::vector<Field> fields = sample_velocity(true);
    fields.push_back({"p", std::move(pressure)});
    return fields;
  }

  State state() override {
    const FlowControl control = read_control();
    State state{control.clock, {}, sample_velocity(false)};
    for (const int c : case_.grid.named_axes()) state.scalars[impulse_name(c)] = control.impulse[c];
    return state;
  }

  std::string unknowns() const override {
    return case_.grid.dimensions == 3 ? "velocity (u, v, w)" : "velocity (u, v)";
  }
  std::size_t allocated_bytes() const override { return backend_.allocated_bytes; }

 private:
  using Fields = FieldSet<Backend>;

  void step(const Fields& a, const Fields& b) {
    for_each(backend_, 1, BeginStep{control_.data(), rule_});
    predict<0>(a, b);
    project(b, a);
    predict<1>(b, a);
    project(a, b);
    predict<2>(a, b, rates_.mine());
    rates_.start();
    project(b, a);
    for_each(backend_, 1, EndStep{control_.data(), rule_, rates_.finish()});
  }

  template <int Stage, class Totals = NoTally>
  void predict(const Fields& from, const Fields& to, Totals* totals = nullptr) {
    const auto predict_with = [&]<class Force>(const Force& force) {
      const RungeKuttaStage<Stage, Force> stage{vector(to), vector(tendency_), force, case_.fluid.viscosity,
                                                &control_.data()->clock.dt};
      const auto advance_planes = [&](Range planes) { sweep(backend_, view(from), stage, planes, totals); };
      halos_.overlap(potential_halo(), advance_planes, halo(to));
    };
    in_phase(backend_, "momentum", [&] { std::visit(predict_with, force_); });
  }

  /// Finds the potential and the shift that correct `predicted`.
  void project(const Fields& predicted, const Fields& scratch) {
    HoldBulkVelocity hold{control_.data(), {}, {}, {}, case_.grid.volume()};
    for (const int c : {X, Y, Z}) {
      hold.is_held[c] = case_.fluid.bulk_velocity[c].has_value();
      hold.target[c] = case_.fluid.bulk_velocity[c].value_or(0);
    }
    const bool holds_bulk = hold.is_held != std::array{false, false, false};

    in_phase(backend_, "divergence", [&] {
      const Divergence source{vector(predicted), potential_[0]};
      for_each_cell(backend_, grid_.view(), source, holds_bulk ? momentum_.mine() : nullptr);
    });
    if (holds_bulk) momentum_.start();
    poisson_.solve(potential_[0], scratch.scratch().data());
    if (!holds_bulk) return;
    hold.momentum = momentum_.finish();
    for_each(backend_, 1, hold);
  }

  /// The pressure of the present velocity: laplace(p) = div(F), with a mean of zero. The potential would be that of a
  /// stage, and only first-order accurate. Between steps the tendency and the idle set are free to work in.
  PlaneSource solve_pressure() {
    predict<0>(current(), idle());
    halos_.exchange({{tendency_[Z]}});
    for_each_cell(backend_, grid_.view(), Divergence{vector(tendency_), idle()[0]}, nullptr);
    poisson_.solve(idle()[0], tendency_.scratch().data());
    for_each_cell(backend_, grid_.view(), Integral{idle()[0]}, integral_.mine());
    const double mean = integral_.total().value[0] / case_.grid.volume();
    return [source = idle().source(0), mean](Range planes, std::span<double> values) {
      source(planes, values);
      for (double& value : values) value -= mean;
    };
  }

  std::vector<Field> sample_velocity(bool at_centres) {
    read_velocity(SampleVelocity{{}, vector(tendency_), at_centres}, nullptr);
    std::vector<Field> fields;
    for (const int c : case_.grid.named_axes()) {
      fields.push_back(
          {case_.grid.velocity_name(c), tendency_.source(c), at_centres ? std::nullopt : std::optional(c)});
    }
    return fields;
  }

  MeasureFlow::Totals measure() {
    read_velocity(MeasureFlow{{}, case_.fluid.viscosity}, measures_.mine());
    return measures_.total();
  }

  template <class Op>
  void read_velocity(const Op& op, typename Op::Totals* totals) {
    halos_.exchange(potential_halo());
    sweep(backend_, view(current()), op, grid_.view().planes(), totals);
  }

  template <class SourceOf>
  void load_velocity(SourceOf source_of) {
    world().agree([&] {
      for (const int c : case_.grid.named_axes()) velocity_[current_].fill(c, source_of(c));
    });
    halos_.exchange(halo(current()));
  }

  /// Returns the largest force along each axis.
  Vec3 load_force() {
    const VectorFormula& force = case_.fluid.force;
    Vec3 largest{};
    if (force.is_uniform()) {
      force_ = UniformForce{{force.components[X].value(), force.components[Y].value(), force.components[Z].value()}};
      for (const int c : {X, Y, Z}) largest[c] = std::abs(force.components[c].value());
      return largest;
    }
    force_ = ForceField{vector(force_fields_)};
    world().agree([&] {
      for (const int c : {X, Y, Z}) {
        force_fields_.fill(c, [&](Range planes, std::span<double> values) {
          sample_on_faces(force, c, case_.grid)(planes, values);
          for (const double value : values) largest[c] = std::max(largest[c], std::abs(value));
        });
      }
    });
    for (double& value : largest) value = world().max(value);
    return largest;
  }

  const World& world() const { return link_.world(); }
  const Fields& current() const { return velocity_[current_]; }
  const Fields& idle() const { return velocity_[1 - current_]; }
  static VectorField vector(const Fields& set) { return {set[X], set[Y], set[Z]}; }
  static HaloFields halo(const Fields& set) { return {{set[X], set[Y], set[Z]}}; }
  HaloFields potential_halo() const { return {{potential_[0]}, ghost_planes_above}; }
  VelocityView view(const Fields& predicted) const {
    return {grid_.view(), walls_of(case_), vector(predicted), potential_[0], &control_.data()->shift};
  }
  std::string impulse_name(int c) const { return "bulk_impulse_" + case_.grid.axis_name(c); }
  FlowControl read_control() { return download(backend_, control_.data(), 1).front(); }
  void write_control(const FlowControl& control) { backend_.copy(control_.data(), &control, sizeof control); }
  Fields make_vector_fields() { return {backend_, memory_.layout, 3, memory_.scratch_size}; }

  Link<Backend>& link_;
  Backend& backend_;
  const Case& case_;
  Slab slab_;
  FlowMemory memory_{case_, slab_.planes, world().size()};
  SlabGrid<Backend> grid_{backend_, case_.grid, slab_};

  std::array<Fields, 2> velocity_{make_vector_fields(), make_vector_fields()};
  int current_ = 0;
  Fields tendency_ = make_vector_fields();
  Fields potential_{backend_, memory_.layout, 1};
  Fields force_fields_{backend_, memory_.layout, memory_.force_fields};
  Buffer<Backend, FlowControl> control_{backend_, 1};
  std::variant<UniformForce, ForceField> force_;
  StepRule rule_{};

  Halos<Backend> halos_{link_, slab_, case_.grid.plane_size()};
  PoissonSolver<Backend> poisson_{link_, case_.grid, slab_, memory_.scratch_size};
  Reduction<Backend, RateTally> rates_{link_};
  Reduction<Backend, MomentumTally> momentum_{link_};
  Reduction<Backend, MeasureFlow::Totals> measures_{link_};
  Reduction<Backend, Integral::Totals> integral_{link_};
  std::array<std::function<void()>, 2> replay_;
};

}  // namespace

template <class Backend>
std::unique_ptr<Model> make_flow(Link<Backend>& link, const Case& setup) {
  return std::make_unique<Flow<Backend>>(link, setup);
}

template std::unique_ptr<Model> make_flow(Link<Cpu>&, const Case&);
#ifdef HALOCLINE_CUDA
template std::unique_ptr<Model> make_flow(Link<Gpu>&, const Case&);
#endif

}  // namespace halocline
