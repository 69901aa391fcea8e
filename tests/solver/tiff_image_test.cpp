#include <tiffio.h>

#include "tests/support/image_test.hpp"

namespace halocline {
namespace {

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

}  // namespace
}  // namespace halocline
