#pragma once

#include <gtest/gtest.h>

#include "comm/links.hpp"
#include "tests/support/values.hpp"

namespace halocline {

/// A test that runs on the CPU, and on the GPU or else is skipped. Under mpirun it runs on all ranks.
class DeviceTest : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    placement = place_ranks(world, {GetParam() == "gpu" ? DeviceChoice::automatic : DeviceChoice::cpu, true});
    if (GetParam() == "gpu" && !placement.gpu) GTEST_SKIP() << placement.binding.why_cpu;
  }

  template <class Work>
  auto on_device(Work work) {
    return with_link(world, placement, work);
  }

  World world;
  Placement placement;
};

}  // namespace halocline
