#include <numeric>
#include <ranges>

#include "kernels/flow/cell_ops.hpp"
#include "kernels/flow/stencil_ops.hpp"
#include "kernels/flow/sweep.hpp"
#include "solver/grid/field_set.hpp"
#include "solver/grid/slab_grid.hpp"
#include "solver/run/models.hpp"
#include "tests/support/device_test.hpp"

namespace halocline {
namespace {

class LargeField : public DeviceTest {};
INSTANTIATE_TEST_SUITE_P(, LargeField, testing::Values("gpu"), [](const auto& test) { return test.param; });

Axis unit_cells(int cells) {
  Axis axis;
  axis.faces.resize(cells + 1);
  std::ranges::iota(axis.faces, 0);
  return axis;
}

// One field stands for all three components, so that more than 2^31 cells fit on one card.
TEST_P(LargeField, SweepsReachAMarkerInTheLastCell) {
  if (free_memory(world, placement).gpu < 40e9) GTEST_SKIP() << "needs 40 GB";
  const Grid grid{{unit_cells(1024), unit_cells(1024), unit_cells(2050)}};
  const Slab slab = grid.slab(0, 1);
  on_device([&]<class Backend>(Link<Backend>& link) {
    Backend& backend = link.backend();
    const SlabGrid<Backend, double> slab_grid(backend, grid, slab);
    const FieldSet<Backend, double> fields(backend, {slab.planes, grid.plane_size()}, 2);
    const Buffer<Backend, MeasureFlow<double>::Totals> totals(backend, 1);
    const Buffer<Backend, FlowControl> control(backend, 1);
    const double marker = 2;
    backend.copy(fields[0] + grid.cells() - 1, &marker, sizeof marker);
    const Components<double> velocity{fields[0], fields[0], fields[0]};

    const FlowView<double> view{slab_grid.view(), {}, false, {fields[0], fields[0], fields[0]}, fields[1],
                                control.data()};
    sweep(backend, view, MeasureFlow<double>{}, slab.planes, totals.data());
    EXPECT_EQ(download(backend, totals.data(), 1).front().value[MeasureFlow<double>::energy], 6);
    for_each_cell(backend, slab_grid.view(), Divergence<double>{velocity, fields[1]}, nullptr);
    EXPECT_EQ(download(backend, fields[1] + grid.cells() - 1, 1).front(), 6);
  });
}

// The first takes matmuls, and the second a relay. The others have more tiles than one launch can tally: with a relay,
// and without.
TEST_P(LargeField, ProjectionRemovesTheDivergenceAndHoldsTheBulkVelocity) {
  if (free_memory(world, placement).gpu < 20e9) GTEST_SKIP() << "needs 20 GB";
  const std::string text = R"(
    grid.size = [1, 1, 1]
    fluid = { viscosity = 0, bulk_velocity.x = 2 }
    boundary = { x = "periodic", y = "periodic" }
    initial.noise = 1
    time.steps = 20
  )";
  on_device([&](auto& link) {
    for (const std::string cells : {"[251,257,263]", "[270,225,100]", "[512,512,720]", "[960,960,200]"}) {
      const Case setup = parse_case(text, "test", {"grid.cells=" + cells});
      const auto model = make_model(link, setup);
      model->start({});
      // A race shows in one step only, as the next projects its error away.
      for (int step = 0; step < 20; ++step) {
        model->advance(1);
        const auto results = model->results() | std::ranges::to<std::map>();
        ASSERT_LT(results.at("max_divergence"), 1e-9) << cells << ", step " << step;
        ASSERT_NEAR(results.at("bulk_velocity.x"), 2, 1e-13) << cells << ", step " << step;
      }
    }
  });
}

}  // namespace
}  // namespace halocline
