#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "solver/image/formats.hpp"
#include "solver/image/header_text.hpp"

namespace halocline {
namespace {

constexpr std::uint64_t max_header_bytes = 1 << 16;

SampleType::Kind kind_of(char letter) {
  switch (letter) {
    case 'b':
      return SampleType::Kind::boolean;
    case 'u':
      return SampleType::Kind::unsigned_integer;
    case 'i':
      return SampleType::Kind::signed_integer;
    case 'f':
      return SampleType::Kind::floating;
    default:
      return SampleType::Kind::other;
  }
}

/// Of a code such as "<u2": the byte order, the kind and the size.
SampleType sample_type(std::string_view code) {
  if (code.size() != 3 || code.find_first_of("<>|=") != 0) return {};
  const char foreign_order = std::endian::native == std::endian::little ? '>' : '<';
  return {kind_of(code[1]), code[2] - '0', code[0] == foreign_order};
}

/// The header is a Python dictionary, which the array follows at `offset`.
RawArray parse_header(std::string header, std::uint64_t offset) {
  std::erase(header, ' ');
  std::ranges::replace(header, '"', '\'');
  if (header.contains("'descr':[")) throw BadInput("holds records. Save the field with the labels");
  const auto code = text_between(header, "'descr':'", '\'');
  const auto extents = text_between(header, "'shape':(", ')');
  const bool is_fortran_order = header.contains("'fortran_order':True");
  if (!code || !extents || is_fortran_order == header.contains("'fortran_order':False")) {
    throw BadInput("is damaged: its header does not give the array's type, order and shape");
  }
  const SampleType type = sample_type(*code);
  return {offset, image_shape(parse_extents(*extents)), type.bytes,
          conversion_from(type, fmt::format("values of NumPy's type {:?}", code->substr(0, 16))), is_fortran_order};
}

}  // namespace

std::unique_ptr<Image> open_npy(InputFile file) {
  constexpr std::uint64_t version_at = 6;
  constexpr std::uint64_t length_at = 8;
  const std::uint64_t version = file.integer(version_at, 1, false);
  if (version < 1 || version > 3) throw BadInput(fmt::format("is a .npy file of version {}, not 1 to 3", version));
  const std::size_t length_bytes = version == 1 ? 2 : 4;
  const std::uint64_t length = file.integer(length_at, length_bytes, false);
  if (length > max_header_bytes) throw BadInput(fmt::format("is damaged: it states a header of {} bytes", length));

  const std::uint64_t header_at = length_at + length_bytes;
  const RawArray array = parse_header(file.text(header_at, length), header_at + length);
  if (const std::uint64_t end = array.offset + array.bytes(); end < file.size()) {
    throw BadInput(fmt::format("is damaged, or holds several arrays: {} bytes follow the first", file.size() - end));
  }
  return open_raw(std::move(file), array);
}

}  // namespace halocline
