#include "solver/io/hdf5.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <numeric>

namespace halocline {
namespace {

TEST(Hdf5, SlabOfMoreThanTwoGibibytesComesBackWhole) {
  const Path folder = std::filesystem::temp_directory_path();
  if (std::filesystem::space(folder).available < 5'000'000'000) GTEST_SKIP() << "needs 5 GB of disk";
  const Path path = folder / ("halocline-large-" + std::to_string(getpid()) + ".h5");
  constexpr int plane_size = 1 << 20;
  constexpr Range planes{0, 259};

  Hdf5Writer writer(World(MPI_COMM_SELF), path);
  writer.scale("x", std::vector<double>(plane_size));
  writer.scale("y", std::vector<double>(planes.size()));
  writer.field("f", {"y", "x"}, planes, [](Range piece, std::span<double> values) {
    std::iota(values.begin(), values.end(), Index{piece.begin} * plane_size);
  });
  writer.finish();

  const Hdf5Reader reader(path);
  Index matches = 0;
  const auto read = [&](Range piece, std::span<double> values) { reader.read("f", piece, values); };
  for_each_piece(read, planes, plane_size, [&](Range /*piece*/, std::span<const double> values) {
    for (const double value : values) matches += value == static_cast<double>(matches) ? 1 : 0;
  });
  std::filesystem::remove(path);
  EXPECT_EQ(matches, Index{planes.size()} * plane_size);
}

}  // namespace
}  // namespace halocline
