#include "solver/image/tiff_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <limits>

namespace halocline {
namespace {

int keep_first_error(TIFF* /*tiff*/, void* kept, const char* /*module*/, const char* format, va_list values) {
  std::array<char, 512> text{};
  std::vsnprintf(text.data(), text.size(), format, values);
  if (auto& error = *static_cast<std::string*>(kept); error.empty()) error = text.data();
  return 1;
}

int ignore_warning(TIFF* /*tiff*/, void* /*data*/, const char* /*module*/, const char* /*format*/, va_list /*values*/) {
  return 1;
}

std::pair<SampleType::Kind, const char*> kind_and_name(std::uint16_t sample_format) {
  switch (sample_format) {
    case SAMPLEFORMAT_UINT:
    case SAMPLEFORMAT_VOID:
      return {SampleType::Kind::unsigned_integer, "unsigned integers"};
    case SAMPLEFORMAT_INT:
      return {SampleType::Kind::signed_integer, "signed integers"};
    case SAMPLEFORMAT_IEEEFP:
      return {SampleType::Kind::floating, "floats"};
    default:
      return {SampleType::Kind::other, "complex numbers"};
  }
}

/// At least the most bytes that one stored byte can stand for.
double best_ratio(std::uint16_t compression) {
  switch (compression) {
    case COMPRESSION_NONE:
      return 1;
    case COMPRESSION_ADOBE_DEFLATE:
    case COMPRESSION_DEFLATE:
    case COMPRESSION_LZW:
    case COMPRESSION_PACKBITS:
      return 4096;
    default:
      return std::numeric_limits<double>::infinity();
  }
}

/// The first sample of each byte is in its highest bits.
void unpack(const std::byte* samples, int bits, std::span<Label> labels) {
  for (std::size_t n = 0; n < labels.size(); ++n) {
    labels[n] = std::to_integer<Label>(samples[n * bits / 8] << (n * bits % 8) >> (8 - bits));
  }
}

}  // namespace

std::string PageFormat::type_name() const {
  return fmt::format("{}-bit {}", bits, kind_and_name(sample_format).second);
}

std::string PageFormat::description() const { return fmt::format("{} x {} {}", width, height, type_name()); }

Conversion PageFormat::conversion(bool is_swapped) const {
  return conversion_from({kind_and_name(sample_format).first, bits % 8 == 0 ? bits / 8 : 0, is_swapped}, type_name());
}

TiffFile::TiffFile(const InputFile& file) : file_(file) {
  const Handle<TIFFOpenOptions*, TIFFOpenOptionsFree> options(TIFFOpenOptionsAlloc());
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), keep_first_error, &error_);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), ignore_warning, nullptr);
  // "m": each thread would map the whole file.
  *tiff_.receiver() = TIFFOpenExt(file.path().c_str(), "rm", options.get());
  check(tiff_.get() != nullptr, "its first page");
}

void TiffFile::go_to(std::uint64_t directory) { check(TIFFSetSubDirectory(tiff_.get(), directory) != 0, "a page"); }

bool TiffFile::go_to_next() {
  if (TIFFLastDirectory(tiff_.get()) == 0) {
    check(TIFFReadDirectory(tiff_.get()) != 0, "the chain of its pages");
    return true;
  }
  // libtiff takes a link that is cut off for the end of the chain.
  const auto [count_bytes, entry_bytes, link_bytes] =
      TIFFIsBigTIFF(tiff_.get()) != 0 ? std::array{8, 20, 8} : std::array{2, 12, 4};
  const std::uint64_t entries = file_.integer(directory(), count_bytes, TIFFIsBigEndian(tiff_.get()) != 0);
  file_.require(directory(), count_bytes + entries * entry_bytes + link_bytes);
  return false;
}

template <class T>
T TiffFile::field(std::uint32_t tag) const {
  T value{};
  TIFFGetFieldDefaulted(tiff_.get(), tag, &value);
  return value;
}

bool TiffFile::is_thumbnail() const { return (field<std::uint32_t>(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) != 0; }

std::string TiffFile::description() const {
  const auto* text = field<const char*>(TIFFTAG_IMAGEDESCRIPTION);
  return text != nullptr ? text : "";
}

PageFormat TiffFile::checked_format() const {
  if (const auto samples = field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL); samples != 1) {
    throw BadInput(fmt::format(
        "is in colour, with {} samples a pixel, but a voxel has one label. Save it as a grey or palette image. "
        "tifffile takes an array whose first or last axis is 3 or 4 long for RGB unless given photometric='minisblack'",
        samples));
  }
  if (field<std::uint32_t>(TIFFTAG_IMAGEDEPTH) > 1) {
    throw BadInput("has pages that are volumes themselves. Save it with one slice a page");
  }
  if (TIFFIsCODECConfigured(compression()) == 0) {
    throw BadInput(
        fmt::format("has compression {}, which this libtiff lacks. Save it with deflate or LZW", compression()));
  }
  require_pixels();
  return format();
}

void TiffFile::require_pixels() const {
  const PageFormat page = format();
  // Small pages may have tiles of a usual size, and a tile may be rounded up from its page.
  const auto fits = [](Index tile, Index length) { return tile <= std::max<Index>(2 * length, 4096); };
  if (const auto [height, width] = block(); !fits(height, page.height) || !fits(width, page.width)) {
    throw BadInput(fmt::format("is damaged: it states tiles of {} x {} pixels", width, height));
  }
  const std::uint32_t blocks = is_tiled() ? TIFFNumberOfTiles(tiff_.get()) : TIFFNumberOfStrips(tiff_.get());
  double stored_bytes = 0;
  for (std::uint32_t n = 0; n < blocks; ++n) {
    const std::uint64_t offset = TIFFGetStrileOffset(tiff_.get(), n);
    const std::uint64_t bytes = TIFFGetStrileByteCount(tiff_.get(), n);
    if (offset == 0 || bytes == 0) throw BadInput("is unfinished or damaged: part of a page is missing");
    file_.require(offset, bytes);
    stored_bytes += bytes;
  }
  if (stored_bytes * best_ratio(compression()) < product({page.height, page.width, page.bits}) / 8) {
    throw BadInput(fmt::format("is damaged: {} bytes cannot hold a page of {}", stored_bytes, page.description()));
  }
}

std::optional<RawArray> TiffFile::as_start_of(const std::vector<int>& shape) const {
  const PageFormat page = format();
  if (is_tiled() || page.is_packed() || compression() != COMPRESSION_NONE) {
    return std::nullopt;
  }
  return RawArray{TIFFGetStrileOffset(tiff_.get(), 0), shape, page.bits / 8,
                  page.conversion(TIFFIsByteSwapped(tiff_.get()) != 0)};
}

void TiffFile::read(Range rows, std::span<Label> labels) {
  const PageFormat page = format();
  const Conversion convert = page.is_packed() ? nullptr : page.conversion();
  const auto decode = is_tiled() ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
  const auto [height, width] = block();
  const Index row_bytes = (width * page.bits + 7) / 8;
  const Index blocks_across = (page.width + width - 1) / width;
  const auto samples = std::make_unique_for_overwrite<std::byte[]>(height * row_bytes);

  for (Index top = rows.begin / height * height; top < rows.end; top += height) {
    const Index least_bytes = std::min(height, page.height - top) * row_bytes;
    for (Index left = 0; left < page.width; left += width) {
      const auto number = static_cast<std::uint32_t>(top / height * blocks_across + left / width);
      check(decode(tiff_.get(), number, samples.get(), height * row_bytes) >= least_bytes, "the pixels of a page");
      for (Index j = std::max<Index>(top, rows.begin); j < std::min<Index>(top + height, rows.end); ++j) {
        const std::byte* from = &samples[(j - top) * row_bytes];
        const auto to = labels.subspan((j - rows.begin) * page.width + left, std::min(width, page.width - left));
        if (convert != nullptr) {
          convert(from, to);
        } else {
          unpack(from, page.bits, to);
        }
      }
    }
  }
}

PageFormat TiffFile::format() const {
  return {field<std::uint32_t>(TIFFTAG_IMAGELENGTH), field<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
          field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE), field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT)};
}

TiffFile::Block TiffFile::block() const {
  if (is_tiled()) return {field<std::uint32_t>(TIFFTAG_TILELENGTH), field<std::uint32_t>(TIFFTAG_TILEWIDTH)};
  const PageFormat page = format();
  return {std::min(field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP), page.height), page.width};
}

std::uint16_t TiffFile::compression() const { return field<std::uint16_t>(TIFFTAG_COMPRESSION); }

void TiffFile::check(bool succeeded, const char* what) {
  const std::string cause = std::exchange(error_, "");
  if (succeeded) return;
  throw BadInput(
      fmt::format("is truncated or damaged: libtiff cannot read {}{}{}", what, cause.empty() ? "" : ". ", cause));
}

}  // namespace halocline
