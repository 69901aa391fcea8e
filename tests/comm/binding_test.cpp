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
  EXPECT_EQ(binding.why_cpu, "rank 1 on bare has no GPU to use: no driver");
  EXPECT_THAT([&] { bind_ranks(ranks, {DeviceChoice::gpu}); }, ThrowsMessage<BadInput>(HasSubstr("rank 1 on bare")));
}

TEST(Binding, CpuIsTakenWhenAskedFor) {
  EXPECT_FALSE(bind_ranks(node("n", {{"a"}, {"a"}}), {DeviceChoice::cpu}).on_gpus());
}

GpuInfo card(int architecture) { return {"Card", "a", architecture / 10, architecture % 10}; }

const std::vector<std::string> default_build{"75-real", "80-real", "90"};

TEST(UsableGpus, ACardNeedsMachineCodeOfItsGenerationOrEarlierPtx) {
  const auto usable = [](int architecture, const std::vector<std::string>& build) {
    return usable_gpus({{card(architecture)}, "", 13000, 13000, build});
  };
  for (const int architecture : {75, 80, 86, 89, 90, 100, 120}) {
    EXPECT_EQ(usable(architecture, default_build).gpus.size(), 1) << architecture;
  }
  EXPECT_EQ(usable(90, {"90a-real"}).gpus.size(), 1);
  EXPECT_EQ(usable(90, {"80-virtual"}).gpus.size(), 1);
  EXPECT_TRUE(usable(80, {"86"}).gpus.empty());
  EXPECT_TRUE(usable(120, {"100-real"}).gpus.empty());
  EXPECT_EQ(usable(86, {"75-real", "90"}).why_none,
            "its Card has compute capability 8.6, and this build is for 75-real, 90. Build with "
            "-DCMAKE_CUDA_ARCHITECTURES=86");
  EXPECT_EQ(usable(70, default_build).why_none,
            "its Card has compute capability 7.0, and Halocline needs 7.5 or later");
}

TEST(UsableGpus, TheDriverMayBeOlderOnlyByAMinorVersionAndForMachineCode) {
  EXPECT_EQ(usable_gpus({{card(90)}, "", 13000, 13020, default_build}).gpus.size(), 1);
  EXPECT_THAT(usable_gpus({{card(120)}, "", 13000, 13020, default_build}).why_none,
              AllOf(HasSubstr("CUDA 13.0"), HasSubstr("Update the driver"), HasSubstr("ARCHITECTURES=120")));
  EXPECT_THAT(usable_gpus({{}, "insufficient", 12080, 13000, default_build}).why_none,
              HasSubstr("supports CUDA 12.8, and this build needs 13. Update the driver"));
}

TEST(UsableGpus, OrdinalsAndOtherReasonsAreKept) {
  EXPECT_EQ(usable_gpus({{card(90), card(61), card(90)}, "", 13000, 13000, default_build}).gpus.size(), 1);
  EXPECT_EQ(usable_gpus({{}, "no driver"}).why_none, "no driver");
  EXPECT_EQ(usable_gpus({{}, "no device", 13000, 13000, default_build}).why_none, "no device");
}

}  // namespace
}  // namespace halocline
