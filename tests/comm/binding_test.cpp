#include "comm/binding.hpp"

#include <gmock/gmock.h>

#include "comm/world.hpp"

namespace halocline {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;
using Uuids = std::vector<std::string>;

/// One node whose ranks see these lists.
std::vector<RankGpus> node(const std::string& host, const std::vector<Uuids>& lists, std::vector<RankGpus> ranks = {}) {
  for (int local = 0; const Uuids& uuids : lists) ranks.push_back({host, local++, uuids, "no driver"});
  return ranks;
}

TEST(Binding, EveryRankGetsAGpuOfItsOwn) {
  const Uuids four{"a", "b", "c", "d"};
  const std::vector<std::tuple<const char*, std::vector<RankGpus>, std::vector<int>>> table{
      {"all visible", node("n", {four, four, four, four}), {0, 1, 2, 3}},
      {"spare GPUs", node("n", {four, four}), {0, 1}},
      {"one each", node("n", {{"a"}, {"b"}, {"c"}}), {0, 0, 0}},
      {"reordered", node("n", {{"a", "b"}, {"b", "a"}}), {0, 0}},
      {"in pairs", node("n", {{"a", "b"}, {"a", "b"}, {"c", "d"}, {"c", "d"}}), {0, 1, 0, 1}},
      {"uneven nodes", node("m", {{"e", "f"}}, node("n", {four, four, four})), {0, 1, 2, 0}},
      {"MIG", node("n", {{"MIG-1"}, {"MIG-2"}}), {0, 0}}};
  for (const auto& [name, ranks, ordinals] : table) {
    const Binding binding = bind_ranks(ranks, {});
    EXPECT_EQ(binding.ordinals, ordinals) << name;
    EXPECT_FALSE(binding.shared) << name;
  }
}

TEST(Binding, SharingNeedsTheFlag) {
  const Uuids two{"a", "b"};
  for (const auto& ranks : {node("n", {two, two, two}), node("n", {{"a"}, {"b"}, {"a"}})}) {
    EXPECT_THAT([&] { bind_ranks(ranks, {}); },
                ThrowsMessage<BadInput>(AllOf(HasSubstr("ranks 0 and 2"), HasSubstr("--share-gpu"))));
    EXPECT_TRUE(bind_ranks(ranks, {DeviceChoice::gpu, true}).shared);
  }
  EXPECT_EQ(bind_ranks(node("n", {two, two, two, two}), {DeviceChoice::gpu, true}).ordinals, (std::vector{0, 1, 0, 1}));
}

TEST(Binding, OneRankWithoutAGpuDecidesForAll) {
  const auto ranks = node("bare", {{}}, node("n", {{"a"}}));
  const Binding binding = bind_ranks(ranks, {});
  EXPECT_FALSE(binding.on_gpus());
  EXPECT_EQ(binding.why_cpu, "rank 1 on bare has no GPU: no driver");
  EXPECT_THAT([&] { bind_ranks(ranks, {DeviceChoice::gpu}); }, ThrowsMessage<BadInput>(HasSubstr("rank 1 on bare")));
}

TEST(Binding, CpuIsTakenWhenAskedFor) {
  EXPECT_FALSE(bind_ranks(node("n", {{"a"}, {"a"}}), {DeviceChoice::cpu}).on_gpus());
}

}  // namespace
}  // namespace halocline
