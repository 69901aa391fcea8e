#include "comm/halos.hpp"
#include "comm/reduction.hpp"
#include "tests/support/device_test.hpp"

namespace halocline {
namespace {

class ExchangeTest : public DeviceTest {};
ON_EACH_DEVICE(ExchangeTest);

TEST(Slab, CoversTheAxisEvenly) {
  std::vector<int> ends;
  for (int rank = 0; rank < 5; ++rank) {
    const Slab slab(43, false, rank, 5);
    EXPECT_EQ(slab.planes.begin, ends.empty() ? 0 : ends.back());
    ends.push_back(slab.planes.end);
  }
  EXPECT_EQ(ends, (std::vector{8, 17, 25, 34, 43}));
}

TEST(Slab, KnowsItsEnds) {
  EXPECT_EQ(Slab(8, false, 0, 2).low_end(), End::wall);
  EXPECT_EQ(Slab(8, false, 0, 2).high_end(), End::halo);
  EXPECT_EQ(Slab(8, true, 0, 1).low_end(), End::wrap);
  EXPECT_EQ(Slab(8, true, 0, 3).rank_below, 2);
}

TEST_P(ExchangeTest, GhostPlanesHoldTheirNeighbours) {
  constexpr double untouched = -1;
  const int total = 2 * world.size() + 1;
  on_device([&]<class Backend>(Link<Backend>& link) {
    for (const bool periodic : {false, true}) {
      const Slab slab(total, periodic, world.rank(), world.size());
      std::vector<double> before;
      std::vector<double> expected;
      for (int k = slab.planes.begin - 1; k < slab.planes.end + 2; ++k) {
        const bool is_own = k >= slab.planes.begin && k < slab.planes.end;
        const bool is_sent = (k < slab.planes.begin ? slab.rank_below : slab.rank_above).has_value();
        before.push_back(is_own ? k : untouched);
        expected.push_back(is_own || is_sent ? (k + total) % total : untouched);
      }
      const Buffer<Backend, double> field(link.backend(), before);
      Halos<Backend, double>(link, slab, 1).exchange({{field.data() + 1}, 2});
      EXPECT_EQ(download(link.backend(), field.data(), field.size()), expected);
    }
  });
}

TEST_P(ExchangeTest, ReductionReachesEveryRankAndStartsAfresh) {
  on_device([&]<class Backend>(Link<Backend>& link) {
    Reduction<Backend, Tally<1, 2>> reduction(link);
    const bool is_last = world.rank() == world.size() - 1;
    const Tally<1, 2> mine{{world.rank() + 1.0, world.rank() + 1.0, is_last ? NAN : 0.0}};
    link.backend().copy(reduction.mine(), &mine, sizeof mine);
    const auto total = reduction.total().value;
    EXPECT_EQ(total[0], world.size() * (world.size() + 1) / 2);
    EXPECT_EQ(total[1], world.size());
    EXPECT_TRUE(std::isnan(total[2]));
    EXPECT_EQ(reduction.total().value, (std::array<double, 3>{}));
  });
}

}  // namespace
}  // namespace halocline
