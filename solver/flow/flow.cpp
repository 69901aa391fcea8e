#include "solver/flow/flow.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "comm/links.hpp"
#include "solver/flow/initial.hpp"
#include "solver/flow/statistics.hpp"
#include "solver/grid/probes.hpp"

namespace halocline {
namespace {

/// Gives the Stepper its first state, replays its steps, and hands out what they leave.
template <class Backend, class Real>
class Flow final : public Model {
 public:
  Flow(Link<Backend>& link, const Case& setup) : case_(setup), flow_(link, setup) {
    for (const int c : setup.components()) probes_.try_emplace(c, link, setup, c, setup.grid.component_name(c));
    if (setup.statistics) statistics_.emplace(flow_, setup.statistics->start, stepper_, gauges_);
    // A step ends in the other set, so there is one recording for each set that it may start from.
    for (const int from : {0, 1}) {
      replay_[from] = flow_.backend.record([this, from] { stepper_.step(from, 1 - from); });
    }
  }

  void start(const FieldSources& given) override {
    SavedState state;
    for (const int c : case_.components()) state.fields[case_.grid.component_name(c)] = initial_values(case_, c, given);
    load(state, false);
    prepare_first_step();
  }

  void restore(const SavedState& state, bool case_changed) override {
    // This throws if one is missing: only the temperature may start anew.
    for (const int c : case_.grid.named_axes()) state.field(case_.grid.component_name(c));
    step_ = state.clock.step;
    flow_.edit_control([&](FlowControl& control) { control.clock = state.clock; });
    load(state, !case_changed);
    if (case_changed) prepare_first_step();
    if (statistics_) statistics_->restore(state);
    flow_.edit_control([&](FlowControl& control) {
      for (const int c : case_.grid.named_axes()) {
        control.impulse[c] = state.scalars.at(impulse_name(c));
        if (is_implicit() && !case_changed) control.bulk_force[c] = state.scalars.at(bulk_force_name(c));
      }
    });
  }

  void advance(int steps) override {
    [[maybe_unused]] const auto range = Backend::trace("steps");
    for (int n = 0; n < steps; ++n) {
      const bool measures_change = ++step_ % steady_check_steps == 0 && case_.time.steady > 0;
      if (measures_change) gauges_.change(current_);  // which keeps the fields
      replay_[current_]();
      current_ = 1 - current_;
      if (measures_change) note_change(gauges_.change(current_));
    }
  }

  Clock clock() override {
    open_faces_.require_no_leak();
    return flow_.read_control().clock;
  }

  Results results() override {
    Results results = gauges_.results(current_);
    if (case_.probes.empty()) return results;
    for (const auto& [c, probes] : probes_) probes.add_results(FlowReader<Real>{boundary_.view(current_), c}, results);
    pressure_probes_.add_results(FieldReader<Real>{flow_.grid.view(), find_pressure()[0]}, results);
    return results;
  }

  Results conclusions() override { return statistics_ ? statistics_->results() : Results(); }

  std::vector<Field> snapshot(const std::set<std::string>& variables) override {
    std::vector<Field> fields;
    if (variables.contains("p")) fields.push_back({"p", find_pressure().stored(0)});
    fields.append_range(gauges_.rotation(current_, variables));
    fields.append_range(gauges_.centred(current_, variables));
    return fields;
  }

  void take_sample() override {
    if (statistics_) statistics_->sample(current_);
  }

  State statistics() override { return statistics_ ? statistics_->state(flow_.read_control().clock) : State(); }

  State state() override {
    const FlowControl control = flow_.read_control();
    State state{control.clock, {}, gauges_.fields(current_)};
    for (const int c : case_.grid.named_axes()) {
      state.scalars[impulse_name(c)] = control.impulse[c];
      if (is_implicit()) state.scalars[bulk_force_name(c)] = control.bulk_force[c];
    }
    if (is_implicit()) state.fields.push_back({"p", flow_.pressure.stored(0)});
    open_faces_.save(current_, state);
    State means = statistics();
    state.scalars.merge(means.scalars);
    state.fields.append_range(means.fields);
    return state;
  }

  std::string advice() override {
    constexpr double worthwhile_gain = 2;
    const auto step_with = [&](Implicit implicit) {
      return Clock{.rate = gauges_.rate(current_, implicit)}.next_allowed_dt(stepper_.rule(implicit));
    };
    const double present = step_with(case_.time.implicit);
    std::vector<std::string> offers;
    double to_beat = present;
    for (const auto& [implicit, name] : {std::pair{Implicit::z, case_.grid.axis_name(Z)}, {Implicit::all, "all"}}) {
      const double step = implicit > case_.time.implicit ? step_with(implicit) : 0;
      if (step < worthwhile_gain * to_beat) continue;
      offers.push_back(fmt::format("\"{}\" would allow steps up to {:.3g} times as long", name, step / present));
      to_beat = step;
    }
    if (offers.empty()) return "";
    return fmt::format("Diffusion limits dt to {:.3g}: time.implicit = {}", present, fmt::join(offers, ", and "));
  }

  std::string why_failed(const Clock& clock) const override {
    const std::string velocity = case_.grid.dimensions == 3 ? "velocity (u, v, w)" : "velocity (u, v)";
    return fmt::format("{}. Try {}",
                       describe_blow_up(clock, velocity + (case_.is_heated() ? " or temperature (T)" : "")),
                       case_.time.dt ? "a smaller time.dt, or time.cfl" : "a smaller time.cfl");
  }
  std::size_t allocated_bytes() const override { return flow_.backend.peak_bytes; }

 private:
  /// With a mean of zero, in the first field of the idle set.
  const FieldSet<Backend, Real>& find_pressure() {
    const auto& idle = flow_.sets[1 - current_];
    stepper_.solve_pressure(current_, Purpose::observe, idle[0]);
    gauges_.remove_mean(idle[0]);
    return idle;
  }

  /// Takes what the state has, and the rest from the case. `is_whole` says that the state is this case's.
  void load(const SavedState& state, bool is_whole) {
    flow_.world().agree([&] {
      for (const int c : case_.components()) {
        const std::string name = case_.grid.component_name(c);
        const bool is_saved = is_whole || state.fields.contains(name);
        flow_.sets[current_].fill(c, is_saved ? state.field(name) : initial_values(case_, c, {}));
      }
      if (is_whole && is_implicit()) flow_.pressure.fill(0, state.field("p"));
    });
    flow_.halos.exchange(flow_.halo(current_));
    stepper_.sample_formulas(current_, &flow_.control.data()->clock.time);
    open_faces_.start(current_);
    flow_.world().agree([&] { open_faces_.restore(current_, state, is_whole); });
    boundary_.exchange(current_);
  }

  /// For a state that no step of this case has left.
  void prepare_first_step() {
    stepper_.project(current_);
    const double rate = gauges_.rate(current_, case_.time.implicit);
    // Implicit steps grow from the explicit one, and so follow and damp each mode of a sudden start in its turn.
    const double first_dt =
        is_implicit()
            ? Clock{.rate = gauges_.rate(current_, Implicit::none)}.next_allowed_dt(stepper_.rule(Implicit::none))
            : 0;
    flow_.edit_control([&](FlowControl& control) {
      control.clock.rate = rate;
      control.clock.change = unlimited;
      if (is_implicit() && !case_.time.dt) control.clock.allowed_dt = first_dt / max_dt_growth;
    });
    stepper_.limit_first_step();
    if (is_implicit()) stepper_.solve_pressure(current_, Purpose::start_forces, flow_.pressure[0]);
  }

  void note_change(double change) {
    flow_.edit_control([&](FlowControl& control) { control.clock.note_change(change); });
  }

  bool is_implicit() const { return case_.time.implicit != Implicit::none; }
  std::string impulse_name(int c) const { return "bulk_impulse_" + case_.grid.axis_name(c); }
  std::string bulk_force_name(int c) const { return "bulk_force_" + case_.grid.axis_name(c); }

  const Case& case_;
  FlowSlab<Backend, Real> flow_;
  Boundary<Backend, Real> boundary_{flow_};
  OpenFaces<Backend, Real> open_faces_{flow_, boundary_};
  Stepper<Backend, Real> stepper_{flow_, boundary_, open_faces_};
  Gauges<Backend, Real> gauges_{flow_, boundary_};
  std::optional<Statistics<Backend, Real>> statistics_;
  std::map<int, Probes<Backend>> probes_;  // by component
  Probes<Backend> pressure_probes_{flow_.link, case_, Centres, "p"};
  int current_ = 0;  // the set that holds the flow
  Index step_ = 0;   // that the queued steps will reach
  std::array<std::function<void()>, 2> replay_;
};

}  // namespace

template <class Backend>
std::unique_ptr<Model> make_flow(Link<Backend>& link, const Case& setup) {
  if (setup.is_single) return std::make_unique<Flow<Backend, float>>(link, setup);
  return std::make_unique<Flow<Backend, double>>(link, setup);
}

template std::unique_ptr<Model> make_flow(Link<Cpu>&, const Case&);
#ifdef HALOCLINE_CUDA
template std::unique_ptr<Model> make_flow(Link<Gpu>&, const Case&);
#endif

}  // namespace halocline
