#include <fmt/format.h>

#include "solver/io/hdf5_reader.hpp"
#include "tests/support/command_test.hpp"

namespace halocline {
namespace {

using testing::ElementsAre;

class Slices : public DeviceCommandTest {};
ON_EACH_DEVICE(Slices);

TEST_P(Slices, BlendTheLayersOfTheSnapshotOnTheirOwnSchedules) {
  write("case.toml", R"toml(
    grid = { cells = [5, 4, 6], size = [5, 4, 6] }
    fluid.viscosity = 0.1
    initial.noise = 1
    boundary = { x = "periodic", z = "periodic" }
    time = { dt = 0.1, steps = 5 }
    [output]
    fields.variables = ["q", "p", "Velocity", "vorticity"]
    slices.seam = { x = 0.25, steps = 2, variables = ["Q", "p"] }
    slices.wall = { y = 4, time = 0.3, variables = ["Q", "p"] }
    slices.ranks = { z = 3.25, variables = ["Q", "p"] }
    slices.off = false)toml");
  run("case.toml --output out", 2);
  EXPECT_THAT(names_in("out/slices"), ElementsAre("ranks", "ranks.xdmf", "seam", "seam.xdmf", "wall", "wall.xdmf"));
  EXPECT_THAT(names_in("out/slices/seam"), ElementsAre("00000000.h5", "00000002.h5", "00000004.h5", "00000005.h5"));
  EXPECT_THAT(names_in("out/slices/wall"), ElementsAre("00000000.h5", "00000003.h5", "00000005.h5"));
  EXPECT_THAT(Hdf5Reader(folder / "out/fields/00000005.h5").dataset_names(),
              ElementsAre("Q", "p", "u", "v", "vorticity_x", "vorticity_y", "vorticity_z", "w", "x", "y", "z"));
  EXPECT_THAT(Hdf5Reader(folder / "out/slices/seam/00000005.h5").dataset_names(), ElementsAre("Q", "p", "x", "y", "z"));
  EXPECT_THAT(dataset("out/slices/wall/00000005.h5", "y"), ElementsAre(3.5));

  for (const char* name : {"Q", "p"}) {
    const std::vector<double> whole = dataset("out/fields/00000005.h5", name);
    std::map<std::string, std::vector<double>> expected;
    for (int n = 0; n < 120; ++n) {
      if (n % 5 == 0) expected["seam"].push_back(0.75 * whole[n] + 0.25 * whole[n + 4]);
      if (n / 5 % 4 == 3) expected["wall"].push_back(whole[n]);
      if (n / 20 == 2) expected["ranks"].push_back(0.25 * whole[n] + 0.75 * whole[n + 20]);
    }
    for (const auto& [slice, values] : expected) {
      EXPECT_LT(max_difference(dataset("out/slices/" + slice + "/00000005.h5", name), values), 1e-15) << slice;
    }
  }
}

TEST_P(Slices, OfOneVariableAloneHoldItsValues) {
  write("case.toml", R"toml(
    grid = { cells = [5, 4, 6], size = [5, 4, 6] }
    fluid = { viscosity = 0.1, diffusivity = 0.1 }
    initial = { noise = 1, temperature = "x + y*z" }
    time = { dt = 0.1, steps = 2 })toml");
  run("case.toml --output whole");
  for (const char* name : {"v", "T"}) {
    run(
        fmt::format("case.toml --output {0} --set output.fields=false --set output.slices.low.z=0 "
                    "--set output.slices.low.variables={0}",
                    name));
    std::vector<double> layer = dataset("whole/fields/00000002.h5", name);
    layer.resize(20);
    EXPECT_EQ(dataset(fmt::format("{}/slices/low/00000002.h5", name), name), layer) << name;
  }
}

TEST_P(Slices, OfAScanNeverBlendAnInsulatorIn) {
  run("inputs/tortuosity.toml --output out --set solver.tolerance=0.1 --set output.slices.page.z=10");
  const std::string name = names_in("out/fields").back();
  EXPECT_THAT(dataset("out/slices/page/" + name, "z"), ElementsAre(10.5));
  const std::vector<double> page = dataset("out/slices/page/" + name, "T");
  EXPECT_TRUE(std::equal(page.begin(), page.end(), &dataset("out/fields/" + name, "T").at(10 * page.size())));
}

TEST_P(Slices, OfAnEarlierCaseGoWithItsOtherResults) {
  run(to_step(4) + "--set output.slices.old={z=0,steps=2}");
  run(to_step(5));
  EXPECT_THAT(names_in("out/slices/old"), ElementsAre("00000000.h5", "00000002.h5", "00000004.h5"));
  run(to_step(1) + "--overwrite");
  EXPECT_THAT(names_in("out/slices"), ElementsAre("old"));
  EXPECT_THAT(names_in("out/slices/old"), ElementsAre());
}

}  // namespace
}  // namespace halocline
