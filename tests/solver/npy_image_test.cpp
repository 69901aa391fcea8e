#include "tests/support/image_test.hpp"

namespace halocline {
namespace {

TEST_F(ImageTest, WhatIsNoImageIsRefused) {
  expect_refused("No such file");
  write("");
  expect_refused("is an empty file");
  write("P5 2 2 255 abcd");
  expect_refused("is not a TIFF, .npy or HDF5 file");
  write("PK\3\4");
  expect_refused("is a zip archive");
  path = folder;
  expect_refused("is a folder");
}

class NpyTest : public ImageTest {
 protected:
  void write_with_header(const std::string& header, const std::string& data, char version = 1) const {
    const Labels length{static_cast<Label>(header.size())};
    write(std::string("\x93NUMPY") + version + '\0' +
          (version == 1 ? stored_as<std::uint16_t>(length) : stored_as<std::uint32_t>(length)) + header + data);
  }
  void write_npy(const std::string& type, const Shape& shape, const std::string& data, bool is_fortran_order = false,
                 char version = 1) const {
    write_with_header(fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({}), }}  \n", type,
                                  is_fortran_order ? "True" : "False", fmt::join(shape, ", ")),
                      data, version);
  }
};

TEST_F(NpyTest, EveryTypeIsReadInEitherByteOrder) {
  for_each_type([&]<class Sample>(Sample, const Labels& labels) {
    const char* integer = std::is_signed_v<Sample> ? "i" : "u";
    for (const char order : {'<', '>'}) {
      const std::string type = fmt::format("{}{}{}", order, std::is_integral_v<Sample> ? integer : "f", sizeof(Sample));
      SCOPED_TRACE(type);
      write_npy(type, volume, stored_as<Sample>(labels, order == '>'));
      expect_image(volume, labels);
    }
  });
}

TEST_F(NpyTest, BooleansAndHalfPrecisionAreRead) {
  write_npy("|b1", {2, 2}, stored_as<std::uint8_t>({0, 1, 255, 0}));
  expect_image({2, 2}, {0, 1, 1, 0});
  write_npy("<f2", {2, 2}, stored_as<std::uint16_t>({0x8000, 0x3c00, 0xc200, 0x7bff}));
  expect_image({2, 2}, {0, 1, -3, 65504});
}

TEST_F(NpyTest, EveryVersionIsReadInSeveralRuns) {
  const Shape shape{4, 300, 301};
  const Labels labels = random_labels(shape);
  for (const char version : {1, 2, 3}) {
    write_npy("<u2", shape, stored_as<std::uint16_t>(labels), false, version);
    expect_image(shape, labels);
  }
  write_npy("<u2", shape, stored_as<std::uint16_t>(labels), false, 4);
  expect_refused("version 4");
}

TEST_F(NpyTest, HeadersOfOtherWritersAreRead) {
  write_with_header(R"({"shape":(1L,2L,),"fortran_order":False,"descr":"|u1"})", "\1\2");
  expect_image({1, 2}, {1, 2});
}

TEST_F(NpyTest, FortranOrderIsTransposed) {
  for (const Shape& shape : {volume, Shape{21, 70}}) {
    const Labels labels = random_labels(shape);
    const Index size = plane_size(shape);
    Labels transposed;
    for (Index i = 0; i < shape.back(); ++i) {
      for (Index row = 0; row < size; row += shape.back()) {
        for (Index k = 0; k < shape.front(); ++k) transposed.push_back(labels[k * size + row + i]);
      }
    }
    write_npy("<i2", shape, stored_as<std::int16_t>(transposed), true);
    expect_image(shape, labels);
  }
}

TEST_F(NpyTest, OuterAxesOfLengthOneAreDropped) {
  const Labels labels = random_labels({2, 6});
  const std::vector<std::pair<Shape, Shape>> shapes{{{1, 3, 4}, {3, 4}},    {{2, 2, 3, 1}, {2, 2, 3}},
                                                    {{1, 3, 4, 1}, {3, 4}}, {{3, 1, 4}, {3, 1, 4}},
                                                    {{1, 1, 12}, {1, 12}},  {{12, 1, 1}, {12, 1}}};
  for (const auto& [stored, kept] : shapes) {
    write_npy("|u1", stored, stored_as<std::uint8_t>(labels));
    expect_image(kept, labels);
  }
}

TEST_F(NpyTest, ValuesThatAreNoLabelsAreRefusedByName) {
  const auto expect_named = [&]<class Sample>(const char* type, Sample value, const std::string& text) {
    write_npy(type, {2, 2}, stored_as<Sample, Sample>({0, 0, 0, value}));
    expect_refused("holds the value " + text + ",");
    expect_refused("must be segmented");
  };
  expect_named("<f4", 0.1F, "0.1");
  expect_named("<f4", 0x1p31F, fmt::format("{}", 0x1p31F));
  expect_named("<f8", -2147483649.0, "-2147483649");
  expect_named("<f8", std::nan(""), "nan");
  expect_named("<f2", std::uint16_t{0x7c00}, "inf");
  expect_named("<f2", std::uint16_t{0x3800}, "0.5");
  expect_named("<u4", 2147483648U, "2147483648");
  expect_named("<i8", std::int64_t{1} << 32, "4294967296");
  expect_named("<u8", ~std::uint64_t{0}, "18446744073709551615");
}

TEST_F(NpyTest, OnlyThePlanesAskedForAreRead) {
  write_npy("<f4", {3, 1}, stored_as<float, float>({0.5, 7, 0.5}));
  const auto image = open_image(path);
  Labels labels(1);
  image->read({1, 2}, labels);
  EXPECT_EQ(labels, Labels{7});
  EXPECT_THROW(image->read({3, 4}, labels), std::invalid_argument);
  EXPECT_THROW(image->read({0, 2}, labels), std::invalid_argument);
}

TEST_F(NpyTest, WrongShapesAndTypesAreRefused) {
  const std::vector<std::pair<Shape, std::string>> faults{
      {{}, "two or three axes"},           {{8}, "two or three axes"},
      {{2, 2, 2, 3}, "two or three axes"}, {{2, 0, 2}, "empty"},
      {{2, -4}, "impossible size"},        {{1 << 30, 1 << 30, 16}, "too large"},
      {{9000, 9000, 9000}, "truncated"},   {{2, 2}, "4 bytes follow"}};
  for (const auto& [shape, reason] : faults) {
    write_npy("|u1", shape, "12345678");
    expect_refused(reason);
  }
  for (const char* type : {"<c8", "<f16", "|O", "|S1", "<i3"}) {
    write_npy(type, {2, 2}, "");
    expect_refused(type);
  }
  write_with_header("{'descr': [('a', '<i4')], 'fortran_order': False, 'shape': (2, 2)}", "");
  expect_refused("holds records");
  write_npy("|u1", {2, 2}, "1234");
  dataset = ":/labels";
  expect_refused("only an HDF5 file has datasets");
}

TEST_F(NpyTest, DamageIsRefusedOrHarmless) {
  for (const bool is_fortran_order : {false, true}) {
    write_npy("<f4", {2, 3, 4}, stored_as<float>(random_labels({2, 3, 4})), is_fortran_order);
    flip_bits();
    expect_every_truncation_refused();
  }
}

}  // namespace
}  // namespace halocline
