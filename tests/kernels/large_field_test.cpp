#include <numeric>

#include "kernels/flow/cell_ops.hpp"
#include "kernels/flow/stencil_ops.hpp"
#include "kernels/flow/sweep.hpp"
#include "solver/grid/field_set.hpp"
#include "solver/grid/slab_grid.hpp"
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

}  // namespace
}  // namespace halocline
