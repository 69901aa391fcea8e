#include "solver/image/image.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <tiffio.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <random>

#include "comm/world.hpp"
#include "solver/image/shape.hpp"
#include "solver/io/hdf5.hpp"

namespace halocline {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;
using Labels = std::vector<Label>;
using Shape = std::vector<int>;

/// Its pages fill neither their last strip nor their last tiles, and their rows end within a byte.
const Shape volume{5, 21, 70};

Labels random_labels(const Shape& shape, Label lowest = 0, Label highest = 100) {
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
Labels read_all(const Image& image) {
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

struct TiffPage {
  int height = volume[1];
  int width = volume[2];
  int bits = 8;
  /// Set after the usual ones, which they may replace.
  std::vector<std::pair<std::uint32_t, int>> tags = {};
  std::string description = {};
};

class TiffTest : public ImageTest {
 protected:
  using Tiff = Handle<TIFF*, TIFFClose>;

  static void set_fields(TIFF* tiff, const TiffPage& page) {
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, page.height);
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, page.width);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, page.bits);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    if (!page.description.empty()) TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, page.description.c_str());
    for (const auto& [tag, value] : page.tags) {
      TIFFSetField(tiff, tag, value);
      if (tag == TIFFTAG_PHOTOMETRIC && value == PHOTOMETRIC_PALETTE) {
        const std::vector<std::uint16_t> colours(1 << page.bits, 999);
        TIFFSetField(tiff, TIFFTAG_COLORMAP, colours.data(), colours.data(), colours.data());
      }
    }
  }

  /// Takes the page's rows from the start of `samples`, and returns the rest. Tiles must be 16 pixels a side.
  static std::string add_page(TIFF* tiff, const TiffPage& page, std::string samples) {
    set_fields(tiff, page);
    const Index row_bytes = TIFFScanlineSize(tiff);
    if (TIFFIsTiled(tiff) == 0) {
      for (int j = 0; j < page.height; ++j) TIFFWriteScanline(tiff, &samples[j * row_bytes], j, 0);
    } else {
      const Index tile_row_bytes = TIFFTileRowSize(tiff);
      for (int top = 0; top < page.height; top += 16) {
        for (int left = 0; left < page.width; left += 16) {
          std::string tile(TIFFTileSize(tiff), '\0');
          for (int j = top; j < std::min(top + 16, page.height); ++j) {
            samples.copy(&tile[(j - top) * tile_row_bytes], tile_row_bytes, j * row_bytes + left * page.bits / 8);
          }
          TIFFWriteTile(tiff, tile.data(), left, top, 0, 0);
        }
      }
    }
    TIFFWriteDirectory(tiff);
    return samples.substr(page.height * row_bytes);
  }

  void write_stack(const TiffPage& page, std::string samples, const char* mode = "w") const {
    const Tiff tiff(TIFFOpen(path.c_str(), mode));
    while (!samples.empty()) samples = add_page(tiff.get(), page, samples);
  }
  void write_blank(const std::vector<TiffPage>& pages, const char* mode = "w") const {
    const Tiff tiff(TIFFOpen(path.c_str(), mode));
    for (const TiffPage& page : pages) add_page(tiff.get(), page, std::string(1 << 14, '\0'));
  }

  /// One big-endian directory with one strip, of any stated size, and `samples` after it.
  void write_by_hand(const TiffPage& page, const std::string& samples, int strip_bytes,
                     int compression = COMPRESSION_NONE) const {
    constexpr Label description_at = 110;
    const std::string description = page.description + std::string(5, '\0');
    const auto length = static_cast<Label>(description.size());
    const auto entry = [](Label tag, Label value, Label type = TIFF_LONG, Label count = 1) {
      return stored_as<std::uint16_t>({tag, type}, true) + stored_as<std::uint32_t>({count, value}, true);
    };
    write(stored_as<std::uint16_t>({TIFF_BIGENDIAN, TIFF_VERSION_CLASSIC, 0, 8, 8}, true) +
          entry(TIFFTAG_IMAGEWIDTH, page.width) + entry(TIFFTAG_IMAGELENGTH, page.height) +
          entry(TIFFTAG_BITSPERSAMPLE, page.bits) + entry(TIFFTAG_COMPRESSION, compression) +
          entry(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK) +
          entry(TIFFTAG_IMAGEDESCRIPTION, description_at, TIFF_ASCII, length) +
          entry(TIFFTAG_STRIPOFFSETS, description_at + length) + entry(TIFFTAG_STRIPBYTECOUNTS, strip_bytes) +
          std::string(4, '\0') + description + samples);
  }

  const Labels labels = random_labels(volume);
  const std::string bytes = stored_as<std::uint8_t>(labels);
};

TEST_F(TiffTest, EveryTypeIsReadInEitherByteOrderAndAsBigTiff) {
  for_each_type([&]<class Sample>(Sample, const Labels& values) {
    const int integer = std::is_signed_v<Sample> ? SAMPLEFORMAT_INT : SAMPLEFORMAT_UINT;
    const int format = std::is_integral_v<Sample> ? integer : SAMPLEFORMAT_IEEEFP;
    for (const char* mode : {"wl", "wb", "wl8", "wb8"}) {
      SCOPED_TRACE(fmt::format("format {}, {} bytes, mode {}", format, sizeof(Sample), mode));
      write_stack({.bits = 8 * sizeof(Sample), .tags = {{TIFFTAG_SAMPLEFORMAT, format}}}, stored_as<Sample>(values),
                  mode);
      expect_image(volume, values);
    }
  });
}

TEST_F(TiffTest, CompressedStripsAndTilesAreReadAsStacksAndAsSinglePages) {
  const decltype(TiffPage::tags) strips{{TIFFTAG_ROWSPERSTRIP, 4}};
  const decltype(TiffPage::tags) tiles{{TIFFTAG_TILEWIDTH, 16}, {TIFFTAG_TILELENGTH, 16}};
  for (const int scheme : {COMPRESSION_NONE, COMPRESSION_PACKBITS, COMPRESSION_LZW, COMPRESSION_ADOBE_DEFLATE}) {
    for (auto tags : {strips, tiles}) {
      tags.emplace_back(TIFFTAG_COMPRESSION, scheme);
      if (scheme == COMPRESSION_LZW || scheme == COMPRESSION_ADOBE_DEFLATE) {
        tags.emplace_back(TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL);
      }
      SCOPED_TRACE(fmt::format("{}", tags));
      for (const Shape& shape : {volume, Shape{volume[1], volume[2]}}) {
        write_stack({.bits = 16, .tags = tags}, stored_as<std::uint16_t>(random_labels(shape)), "wb");
        expect_image(shape, random_labels(shape));
      }
    }
  }
}

TEST_F(TiffTest, StoredValuesAreTheLabelsWhateverTheirColours) {
  for (const int photometric : {PHOTOMETRIC_MINISWHITE, PHOTOMETRIC_PALETTE}) {
    write_stack({.tags = {{TIFFTAG_PHOTOMETRIC, photometric}}}, bytes);
    expect_image(volume, labels);
  }
}

TEST_F(TiffTest, SamplesOfLessThanAByteAreUnpacked) {
  const std::string rows = stored_as<std::uint8_t>({0b1011'0001, 0b1000'0000, 0b0100'1110, 0b0111'0000});
  write_stack({2, 9, 1}, rows);
  expect_image({2, 9}, {1, 0, 1, 1, 0, 0, 0, 1, 1, 0, 1, 0, 0, 1, 1, 1, 0, 0});
  write_stack({2, 5, 2}, rows);
  expect_image({2, 5}, {2, 3, 0, 1, 2, 1, 0, 3, 2, 1});
  write_stack({2, 3, 4}, rows);
  expect_image({2, 3}, {11, 1, 8, 4, 14, 7});
}

TEST_F(TiffTest, ThumbnailsAreSkipped) {
  const TiffPage thumbnail{4, 4, 8, {{TIFFTAG_SUBFILETYPE, FILETYPE_REDUCEDIMAGE}, {TIFFTAG_SAMPLESPERPIXEL, 3}}};
  write_blank({thumbnail});
  expect_refused("no pages but thumbnails");
  write_stack({}, bytes, "a");
  write_blank({thumbnail}, "a");
  expect_image(volume, labels);
}

TEST_F(TiffTest, StacksWithOneDirectoryAreRead) {
  const std::string truncated = R"({"shape": [5, 21, 70], "truncated": true})";
  for (const std::string& description : {std::string("ImageJ=1.54f\nimages=5\nslices=5\n"), truncated}) {
    write_by_hand({.bits = 16, .description = description}, stored_as<std::uint16_t>(labels, true), 21 * 70 * 2);
    expect_image(volume, labels);
    expect_every_truncation_refused(97);
  }
  write_stack({.description = truncated}, bytes);
  expect_image(volume, labels);
  write_stack({.description = truncated}, bytes + bytes);
  expect_refused("several stacks");
}

TEST_F(TiffTest, DescriptionsThatFitAreAccepted) {
  for (const char* description :
       {"ImageJ=1.11a\nimages=5\nchannels=5\n", R"({"shape": [1, 5, 21, 70, 1]})", R"({"shape": [21, 70]})",
        R"({"shape": [9, 64, 64]})", R"({"shape": "round"})", R"(<OME ><Pixels SizeC="1" SizeZ="5">)", "images=9"}) {
    write_stack({.description = description}, bytes);
    expect_image(volume, labels);
  }
}

TEST_F(TiffTest, MissingPagesAreRefused) {
  for (const char* description :
       {"ImageJ=1.54f\nimages=6\n", R"({"shape": [6, 21, 70]})", R"(<OME ><Pixels SizeZ="6">)"}) {
    write_stack({.description = description}, bytes);
    expect_refused("states 6 pages, but it has 5");
  }
  write_blank({{.tags = {{TIFFTAG_COMPRESSION, COMPRESSION_LZW}}, .description = "ImageJ=1.54f\nimages=6\n"}});
  expect_refused("states 6 pages, but it has 1");
}

TEST_F(TiffTest, ColoursChannelsAndFramesAreRefused) {
  write_blank({{.tags = {{TIFFTAG_SAMPLESPERPIXEL, 3}, {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_RGB}}}});
  expect_refused("photometric='minisblack'");
  for (const char* description :
       {"ImageJ=1.54f\nimages=6\nchannels=2\nslices=3\n", "ImageJ=1.54f\nimages=6\nslices=3\nframes=2\n",
        R"({"shape": [2, 3, 21, 70]})", R"(<OME ><Pixels SizeC="2" SizeZ="3">)"}) {
    write_blank(std::vector<TiffPage>(6, {.description = description}));
    expect_refused("one channel of one time frame");
  }
}

TEST_F(TiffTest, UnequalPagesAndOddTypesAreRefused) {
  write_blank({{}, {}, {.width = 69}});
  expect_refused("page 3 has 69 x 21 8-bit unsigned integers");
  write_blank({{}, {.bits = 16}});
  expect_refused("unequal size or type");
  write_blank({{}, {.tags = {{TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_INT}}}});
  expect_refused("unequal size or type");
  write_blank({{.bits = 12}});
  expect_refused("12-bit unsigned integers");
  write_by_hand({2, 2}, "1234", 4, 12345);
  expect_refused("compression 12345");
}

TEST_F(TiffTest, AbsurdSizesAreRefusedOnOpening) {
  for (const int compression : {COMPRESSION_NONE, COMPRESSION_LZW}) {
    for (const int length : {30'000, std::numeric_limits<int>::max()}) {
      write_by_hand({length, length}, "1234", 4, compression);
      EXPECT_THROW(open_image(path), BadInput);
    }
  }
  write_by_hand({2, 2, 8, {}, "ImageJ=1.54f\nimages=4611686018427387905\n"}, "1234", 4);
  expect_refused("too large");
}

TEST_F(TiffTest, ChainThatLoopsIsRefused) {
  write_blank({{2, 2}, {2, 2}}, "wl");
  std::string file = contents();
  // The header's link to the first directory replaces the last directory's link, which ends the file.
  write(file.replace(file.size() - 4, 4, file, 4, 4));
  expect_refused("the chain of its pages");
}

TEST_F(TiffTest, DamageIsRefusedOrHarmless) {
  const std::vector<TiffPage> pages{
      {3, 4},
      {4, 4, 8, {{TIFFTAG_COMPRESSION, COMPRESSION_LZW}, {TIFFTAG_ROWSPERSTRIP, 2}}},
      {2,
       6,
       16,
       {{TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE}, {TIFFTAG_TILEWIDTH, 16}, {TIFFTAG_TILELENGTH, 16}}}};
  for (const TiffPage& page : pages) {
    for (const char* mode : {"wl", "wb8"}) {
      write_stack(page, bytes.substr(0, 48), mode);
      flip_bits();
      expect_every_truncation_refused();
    }
  }
}

class Hdf5ImageTest : public ImageTest {
 protected:
  Hdf5ImageTest() { dataset = ":/scan/labels"; }

  /// The dataset is compressed if it has a `chunk`, and left unwritten if there are no `values`.
  void write_hdf5(const std::vector<hsize_t>& shape, hid_t type, const std::string& values,
                  const std::vector<hsize_t>& chunk = {}, hsize_t user_block = 0) const {
    const Hdf5Id creation(H5Pcreate(H5P_FILE_CREATE));
    H5Pset_userblock(creation.get(), user_block);
    const Hdf5Id file(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, creation.get(), H5P_DEFAULT));
    const Hdf5Id group(H5Gcreate2(file.get(), "scan", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    const Hdf5Id space(H5Screate_simple(shape.size(), shape.data(), nullptr));
    const Hdf5Id layout(H5Pcreate(H5P_DATASET_CREATE));
    if (!chunk.empty()) {
      H5Pset_chunk(layout.get(), chunk.size(), chunk.data());
      H5Pset_deflate(layout.get(), 1);
    }
    const Hdf5Id data(H5Dcreate2(group.get(), "labels", type, space.get(), H5P_DEFAULT, layout.get(), H5P_DEFAULT));
    if (!values.empty()) H5Dwrite(data.get(), type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data());
    H5Lcreate_soft("/scan/labels", file.get(), "alias", H5P_DEFAULT, H5P_DEFAULT);
    H5Lcreate_soft("/nowhere", file.get(), "dangling", H5P_DEFAULT, H5P_DEFAULT);
  }

  const std::vector<hsize_t> extents{volume.begin(), volume.end()};
  const Labels labels = random_labels(volume);
  const std::string bytes = stored_as<std::uint8_t>(labels);
};

TEST_F(Hdf5ImageTest, EveryTypeIsReadInEitherByteOrder) {
  for_each_type([&]<class Sample>(Sample, const Labels& values) {
    const hid_t integer = std::is_signed_v<Sample> ? H5T_STD_I8LE : H5T_STD_U8LE;
    const hid_t real = sizeof(Sample) == 4 ? H5T_IEEE_F32LE : H5T_IEEE_F64LE;
    const Hdf5Id type(H5Tcopy(std::is_integral_v<Sample> ? integer : real));
    H5Tset_precision(type.get(), 8 * sizeof(Sample));
    for (const H5T_order_t order : {H5T_ORDER_LE, H5T_ORDER_BE}) {
      H5Tset_order(type.get(), order);
      write_hdf5(extents, type.get(), stored_as<Sample>(values, order == H5T_ORDER_BE));
      expect_image(volume, values);
    }
  });
}

TEST_F(Hdf5ImageTest, BooleansOfH5pyAreRead) {
  const Hdf5Id type(H5Tenum_create(H5T_NATIVE_INT8));
  H5Tenum_insert(type.get(), "FALSE", "\0");
  H5Tenum_insert(type.get(), "TRUE", "\1");
  write_hdf5({2, 2}, type.get(), stored_as<std::uint8_t>({0, 1, 255, 0}));
  expect_image({2, 2}, {0, 1, 1, 0});
}

TEST_F(Hdf5ImageTest, CompressedChunksAreReadWithOuterAxesDropped) {
  write_hdf5({1, 5, 21, 70, 1}, H5T_STD_U8LE, bytes, {1, 3, 8, 16, 1});
  expect_image(volume, labels);
}

TEST_F(Hdf5ImageTest, UserBlocksAndColonsInNamesAreNoObstacle) {
  path = folder / "12:30.mat";
  write_hdf5(extents, H5T_STD_U8LE, bytes, {}, 1024);
  expect_image(volume, labels);
  dataset = ":alias";
  expect_image(volume, labels);
}

TEST_F(Hdf5ImageTest, DatasetsAreListedUnlessOneIsNamed) {
  write_hdf5(extents, H5T_STD_U8LE, bytes);
  for (const char* name : {"", ":", ":/", ":/scan", ":/scan/label", ":/no/labels", ":/dangling"}) {
    dataset = name;
    expect_refused("The file has /alias, /scan/labels");
  }
}

TEST_F(Hdf5ImageTest, WrongShapesTypesAndValuesAreRefused) {
  write_hdf5({4}, H5T_STD_U8LE, "1234");
  expect_refused("two or three axes");
  write_hdf5({4, 0}, H5T_STD_U8LE, "");
  expect_refused("empty");
  write_hdf5({2, hsize_t{1} << 32, 2}, H5T_STD_U8LE, "", {1, 1, 1});
  expect_refused("too large");
  write_hdf5({2, 2}, H5T_C_S1, "abcd");
  expect_refused("cannot be read as labels");
  write_hdf5({2, 2}, H5T_IEEE_F64LE, stored_as<double, double>({0, 1, 2, 2.5}));
  expect_refused("holds the value 2.5");
}

TEST_F(Hdf5ImageTest, DamageIsRefused) {
  write_hdf5(extents, H5T_STD_U8LE, bytes, extents);
  std::string file = contents();
  file[file.size() - bytes.size() / 2] ^= 1;
  write(file);
  expect_refused("could not read /scan/labels");
  expect_every_truncation_refused(97);
}

}  // namespace
}  // namespace halocline
