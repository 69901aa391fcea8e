#include "solver/io/checkpoint.hpp"

#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <fstream>

#include "solver/io/hdf5_reader.hpp"

namespace halocline {
namespace {

const Path fixture = "tests/fixtures/format_2.h5";

class CheckpointFile : public testing::Test {
 protected:
  ~CheckpointFile() override { std::filesystem::remove(path); }

  /// All that a run would take from a file with these bytes, or nothing if they are found to be damaged.
  std::optional<std::string> contents_of(const std::string& bytes) const {
    std::filesystem::remove(path);
    std::ofstream(path, std::ios::binary) << bytes;
    try {
      const Checkpoint checkpoint = open_checkpoint(path);
      verify_checkpoint(World(MPI_COMM_SELF), path);
      std::string all = checkpoint.setup.text + checkpoint.provenance;
      for (const auto& [name, value] : checkpoint.state.scalars) all += fmt::format("{} {}", name, value);
      for (const auto& [name, source] : checkpoint.state.fields) {
        const auto shape = Hdf5Reader(path).shape(name);
        std::vector<double> values(shape.at(0) * shape.at(1) * shape.at(2));
        source({0, static_cast<int>(shape[0])}, values);
        all += fmt::format("{} {}", name, fmt::join(values, " "));
      }
      return all;
    } catch (const DamagedCheckpoint&) {
      return std::nullopt;
    }
  }

  const Path path = std::filesystem::temp_directory_path() / fmt::format("halocline-damaged-{}.h5", getpid());
  const std::string sound = read_file(fixture).value();
};

// HALOCLINE_FLIP_STRIDE=1 tries every byte.
TEST_F(CheckpointFile, FlippedBitIsFoundOrIsInNothingThatARunReads) {
  const char* asked = std::getenv("HALOCLINE_FLIP_STRIDE");
  const std::string expected = contents_of(sound).value();
  int flips = 0;
  int found = 0;
  for (std::size_t at = 0; at < sound.size(); at += asked != nullptr ? std::stoi(asked) : 23, ++flips) {
    std::string bytes = sound;
    bytes[at] = static_cast<char>(bytes[at] ^ (1 << (at + at / 8) % 8));
    const std::optional<std::string> contents = contents_of(bytes);
    found += contents ? 0 : 1;
    ASSERT_EQ(contents.value_or(expected), expected) << "byte " << at;
  }
  fmt::print("{} of {} flips were found\n", found, flips);
}

TEST_F(CheckpointFile, TruncatedOrPartlyUnwrittenFileIsFound) {
  const std::string expected = contents_of(sound).value();
  constexpr std::size_t sector = 512;
  for (std::size_t at = 0; at < sound.size(); at += sector) {
    EXPECT_FALSE(contents_of(sound.substr(0, at))) << at;
    const std::size_t count = std::min(sector, sound.size() - at);
    EXPECT_EQ(contents_of(std::string(sound).replace(at, count, count, '\0')).value_or(expected), expected) << at;
  }
  EXPECT_FALSE(contents_of(sound.substr(0, sound.size() - 1)));
}

// HDF5 renews its own checksums when a program edits the file.
TEST_F(CheckpointFile, EditedMetadataIsFound) {
  const std::vector<std::function<void(hid_t)>> edits{
      [](hid_t file) {
        const double time = 7;
        H5Awrite(Hdf5Id(H5Aopen(file, "time", H5P_DEFAULT)).get(), H5T_NATIVE_DOUBLE, &time);
      },
      [](hid_t file) { H5Adelete(file, "change"); }, [](hid_t file) { H5Adelete(file, "checksum"); },
      [](hid_t file) { H5Adelete_by_name(file, "u", "checksum", H5P_DEFAULT); },
      [](hid_t file) { H5Ldelete(file, "T_x_max", H5P_DEFAULT); }};
  for (const auto& edit : edits) {
    ASSERT_TRUE(contents_of(sound));
    edit(Hdf5Id(H5Fopen(path.c_str(), H5F_ACC_RDWR, H5P_DEFAULT)).get());
    EXPECT_FALSE(contents_of(read_file(path).value()));
  }
}

}  // namespace
}  // namespace halocline
