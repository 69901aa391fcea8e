#include "tests/support/model_test.hpp"

#include <fmt/format.h>

#include <numeric>

namespace halocline {

ModelOutcome ModelTest::run(const std::string& text, const std::vector<std::string>& overrides) {
  ModelOutcome outcome;
  outcome.setup = parse_case(text, "test", overrides, shape_of_image);
  outcome.planes = outcome.setup.grid.slab(world.rank(), world.size()).planes;
  const auto keep = [&](const Field& field) {
    if (field.box_face || outcome.fields.contains(field.name)) return;
    std::vector<double>& values = outcome.fields[field.name];
    field.values.for_each_piece([&](const StoredPlanes& piece) {
      const auto append = [&]<class Real>(const Real* first) {
        values.insert(values.end(), first, first + piece.bytes.size() / sizeof(Real));
      };
      const void* bytes = piece.bytes.data();
      piece.is_single ? append(static_cast<const float*>(bytes)) : append(static_cast<const double*>(bytes));
    });
  };
  on_device([&](auto& link) {
    const auto model = make_model(link, outcome.setup);
    model->start({});
    outcome.remarks = model->remarks();
    for (const auto& result : model->results()) outcome.initial_results.insert(result);
    while (!outcome.setup.time.is_reached(model->clock()) && !model->clock().diverged) model->advance(1);
    outcome.clock = model->clock();
    for (const auto& result : model->results()) outcome.results.insert(result);
    for (const auto& result : model->conclusions()) outcome.results.insert(result);
    for (const Field& field : model->snapshot(outcome.setup.output.fields.variables)) {
      if (field.name != "u" && field.name != "v" && field.name != "w") keep(field);
    }
    for (const Field& field : model->state().fields) keep(field);
  });
  return outcome;
}

namespace {

std::vector<double> exact_values(const ModelOutcome& outcome, const std::string& field, const std::string& exact) {
  const Grid& grid = outcome.setup.grid;
  const std::vector<std::string> variables{"x", "y", "z"};
  Formula::Evaluator evaluate(Formula(exact, {{"t", outcome.clock.time}}, variables));
  std::vector<double> expected;
  for (int k = outcome.planes.begin; k < outcome.planes.end; ++k) {
    for (int place = 0; place < grid.plane_size(); ++place) {
      const Cell cell{place % grid.axes[X].cells(), place / grid.axes[X].cells(), k};
      Variables at{};
      for (int n = 0; const int d : grid.named_axes()) {
        at[n++] = grid.axes[d].position(cell[d], field == grid.component_name(d));
      }
      expected.push_back(evaluate(at));
    }
  }
  return expected;
}

}  // namespace

double ModelTest::rms_error(const ModelOutcome& outcome, const std::string& field, const std::string& exact) const {
  const std::vector<double>& values = outcome.fields.at(field);
  double sum =
      std::inner_product(values.begin(), values.end(), exact_values(outcome, field, exact).begin(), 0.0, std::plus(),
                         [](double value, double expected) { return (value - expected) * (value - expected); });
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, world.communicator());
  return std::sqrt(sum / outcome.setup.grid.cells());
}

double ModelTest::error(const ModelOutcome& outcome, const std::string& field, const std::string& exact) const {
  const double difference = max_difference(outcome.fields.at(field), exact_values(outcome, field, exact));
  return world.max(std::isnan(difference) ? unlimited : difference);
}

void ModelTest::expect_second_order(const std::string& name, double coarse_error, double fine_error) const {
  const double order = std::log2(coarse_error / fine_error);
  if (world.is_root()) fmt::print("{}: errors {:.2e}, {:.2e}, order {:.3f}\n", name, coarse_error, fine_error, order);
  EXPECT_GE(order, 1.9) << name;
}

}  // namespace halocline
