// What the tests of the image formats share.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <random>

#include "comm/world.hpp"
#include "solver/image/image.hpp"
#include "solver/image/shape.hpp"
#include "solver/io/files.hpp"

namespace halocline {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;
using Labels = std::vector<Label>;
using Shape = std::vector<int>;

/// Its pages fill neither their last strip nor their last tiles, and their rows end within a byte.
inline const Shape volume{5, 21, 70};

inline Labels random_labels(const Shape& shape, Label lowest = 0, Label highest = 100) {
  std::mt19937 random(1);
  Labels labels(shape.front() * plane_size(shape));
  for (Label& label : labels) label = std::uniform_int_distribution(lowest, highest)(random);
  return labels;
}

/// On a little-endian machine.
template <class Sample, class Value = Label>
std::string stored_as(const std::vector<Value>& values, bool is_big_endian = false) {
  std::string bytes;
  for (const Value value : values) {
    const auto sample = static_cast<Sample>(value);
    bytes.append(reinterpret_cast<const char*>(&sample), sizeof sample);
    if (is_big_endian) std::reverse(bytes.end() - sizeof sample, bytes.end());
  }
  return bytes;
}

/// Calls check(Sample{}, labels) for each type, with labels from all of its range.
template <class Check>
void for_each_type(Check check) {
  constexpr Label most = std::numeric_limits<Label>::max();
  check(std::uint8_t{}, random_labels(volume, 0, 255));
  check(std::int8_t{}, random_labels(volume, -128, 127));
  check(std::uint16_t{}, random_labels(volume, 0, 65535));
  check(std::int16_t{}, random_labels(volume, -32768, 32767));
  check(std::uint32_t{}, random_labels(volume, 0, most));
  check(std::int32_t{}, random_labels(volume, -most, most));
  check(std::uint64_t{}, random_labels(volume, 0, most));
  check(std::int64_t{}, random_labels(volume, -most, most));
  check(float{}, random_labels(volume, -(1 << 24), 1 << 24));
  check(double{}, random_labels(volume, -most, most));
}

/// In two pieces, the later first.
inline Labels read_all(const Image& image) {
  const int planes = image.shape().front();
  const Index size = plane_size(image.shape());
  Labels labels(planes * size, -7);
  for (const Range piece : {share_of(planes, 1, 2), share_of(planes, 0, 2)}) {
    image.read(piece, std::span(labels).subspan(piece.begin * size, piece.size() * size));
  }
  return labels;
}

class ImageTest : public testing::Test {
 protected:
  ImageTest() {
    std::string name = std::filesystem::temp_directory_path() / "halocline-test-XXXXXX";
    folder = mkdtemp(name.data());
    path = folder / "scan";
  }
  ~ImageTest() override { std::filesystem::remove_all(folder); }

  void write(const std::string& bytes) const {
    std::filesystem::remove(path);
    std::ofstream(path, std::ios::binary) << bytes;
  }
  std::string contents() const { return read_file(path).value_or(""); }

  void expect_image(const Shape& shape, const Labels& labels) const {
    const auto image = open_image(path + dataset);
    EXPECT_EQ(image->shape(), shape);
    EXPECT_EQ(read_all(*image), labels);
  }

  /// Empty if the whole image can be read.
  std::string fault() const {
    std::string message;
    testing::internal::CaptureStderr();
    try {
      read_all(*open_image(path + dataset));
    } catch (const BadInput& error) {
      message = error.what();
    }
    EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
    return message;
  }
  void expect_refused(const std::string& reason) const {
    EXPECT_THAT(fault(), AllOf(StartsWith(path), HasSubstr(reason)));
  }

  void expect_every_truncation_refused(std::size_t step = 1) const {
    for (std::size_t size = contents().size(); size >= step;) {
      std::filesystem::resize_file(path, size -= step);
      ASSERT_THAT(fault(), StartsWith(path)) << "at " << size << " bytes";
    }
  }

  /// A flip may go unnoticed, but must cause nothing worse than BadInput.
  void flip_bits() const {
    const std::string whole = contents();
    std::mt19937 random(1);
    for (int n = 0; n < 500; ++n) {
      std::string damaged = whole;
      damaged[random() % damaged.size()] ^= 1 << random() % 8;
      write(damaged);
      fault();
    }
    write(whole);
  }

  Path folder;
  std::string path;
  std::string dataset;
};

}  // namespace halocline
