#include <gtest/gtest.h>
#include <unistd.h>

#include <numeric>

#include "solver/io/background_writer.hpp"
#include "solver/io/hdf5_reader.hpp"
#include "solver/io/hdf5_writer.hpp"

namespace halocline {
namespace {

TEST(Hdf5, SlabOfMoreThanFourGibibytesComesBackWhole) {
  const Path folder = std::filesystem::temp_directory_path();
  if (std::filesystem::space(folder).available < 6'000'000'000) GTEST_SKIP() << "needs 6 GB of disk";
  const Path path = folder / ("halocline-large-" + std::to_string(getpid()) + ".h5");
  constexpr int plane_size = 1 << 20;
  constexpr Range planes{0, 515};

  // It stands for a device's memory. Nothing touches it, so it takes none of the host's.
  const std::size_t count = std::size_t{plane_size} * planes.size();
  const auto field = std::make_unique_for_overwrite<double[]>(count);
  const auto download = [&](void* to, Runs runs) {
    auto* values = static_cast<double*>(to);
    std::iota(values, values + runs.bytes / sizeof(double), reinterpret_cast<const double*>(runs.first) - field.get());
  };
  Hdf5Writer writer(World(MPI_COMM_SELF), path);
  writer.field("f", {{"y", std::vector<double>(planes.size())}, {"x", std::vector<double>(plane_size)}},
               {planes, std::as_bytes(std::span(field.get(), count)), false, download});
  writer.finish();

  const Hdf5Reader reader(path);
  std::filesystem::remove(path);
  std::size_t matches = 0;
  std::vector<double> values(plane_size);
  for (int k = 0; k < planes.end; ++k) {
    reader.read("f", {k, k + 1}, values);
    for (const double value : values) matches += value == static_cast<double>(matches) ? 1 : 0;
  }
  EXPECT_EQ(matches, count);
  EXPECT_EQ(reader.digest("f").checksum, reader.stated_checksum("f"));
}

// The margin before a time limit rests on that time.
TEST(BackgroundWriter, SmallFileDoesNotPassForTheTimeOfACheckpoint) {
  BackgroundWriter writer(World(MPI_COMM_SELF), {});
  int writes = 0;
  const auto write = [&](const World&, const std::vector<Field>&) {
    usleep(1000);
    ++writes;
  };
  writer.submit({}, write);
  EXPECT_EQ(writer.longest_seconds(), 0);
  writer.submit({}, write, BackgroundWriter::Size::of_checkpoint);
  EXPECT_GT(writer.longest_seconds(), 0);
  EXPECT_EQ(writes, 2);
}

}  // namespace
}  // namespace halocline
