#include "tests/support/flow_test.hpp"

namespace halocline {

FlowOutcome FlowTest::run(const std::string& text, const std::vector<std::string>& overrides) {
  FlowOutcome outcome;
  outcome.setup = parse_case(text, "test", overrides);
  outcome.planes = outcome.setup.grid.slab(world.rank(), world.size()).planes;
  const auto keep = [&](const Field& field) {
    std::vector<double>& values = outcome.fields[field.name];
    values.resize(Index{outcome.planes.size()} * outcome.setup.grid.plane_size());
    field.values(outcome.planes, values);
  };
  on_device([&](auto& link) {
    const auto model = make_flow(link, outcome.setup);
    model->start();
    for (const auto& result : model->results()) outcome.initial_results.insert(result);
    while (!outcome.setup.time.is_reached(model->clock()) && !model->clock().diverged) model->advance(1);
    outcome.clock = model->clock();
    for (const auto& result : model->results()) outcome.results.insert(result);
    keep(model->snapshot().back());
    for (const Field& field : model->state().fields) keep(field);
  });
  return outcome;
}

double FlowTest::error(const FlowOutcome& outcome, const std::string& field, const std::string& exact) const {
  const Grid& grid = outcome.setup.grid;
  const std::vector<std::string> variables{"x", "y", "z"};
  Formula::Evaluator evaluate(Formula(exact, {{"t", outcome.clock.time}}, variables));
  std::vector<double> expected;
  for (int k = outcome.planes.begin; k < outcome.planes.end; ++k) {
    for (int place = 0; place < grid.plane_size(); ++place) {
      const Cell cell{place % grid.axes[X].cells(), place / grid.axes[X].cells(), k};
      Vec3 at{};
      for (int n = 0; const int d : grid.named_axes()) {
        at[n++] = grid.axes[d].position(cell[d], field == grid.velocity_name(d));
      }
      expected.push_back(evaluate(at));
    }
  }
  const double difference = max_difference(outcome.fields.at(field), expected);
  return world.max(std::isnan(difference) ? unlimited : difference);
}

}  // namespace halocline
