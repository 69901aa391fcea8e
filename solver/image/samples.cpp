#include "solver/image/samples.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <utility>

#include "comm/errors.hpp"

namespace halocline {
namespace {

enum class Boolean : std::uint8_t {};
enum class Half : std::uint16_t {};

template <class Number>
Number value_of(Number sample) {
  return sample;
}

// The masks that Pillow hands to NumPy hold 255 for true.
int value_of(Boolean sample) { return sample == Boolean{} ? 0 : 1; }

float value_of(Half sample) {
  const auto bits = static_cast<std::uint32_t>(sample);
  const std::uint32_t as_float = (bits & 0x8000) << 16 | (bits & 0x7fff) << 13;
  const bool is_finite = (bits & 0x7c00) != 0x7c00;
  // The factor is the difference in the exponents' biases.
  return std::bit_cast<float>(is_finite ? as_float : as_float | 0x7f800000) * 0x1p112F;
}

template <class Sample, bool IsSwapped>
auto load(const std::byte* samples, std::size_t n) {
  Sample sample;
  std::memcpy(&sample, samples + n * sizeof sample, sizeof sample);
  if constexpr (IsSwapped) std::ranges::reverse(std::as_writable_bytes(std::span(&sample, 1)));
  return value_of(sample);
}

/// Equal to `value` only where that is a label.
template <class Number>
Label nearby_label(Number value) {
  if constexpr (std::is_integral_v<Number>) {
    return std::in_range<Label>(value) ? static_cast<Label>(value) : 0;
  } else {
    return static_cast<Label>(value >= Number{-0x1p31} && value < Number{0x1p31} ? value : 0);
  }
}

template <class Sample, bool IsSwapped>
void convert(const std::byte* samples, std::span<Label> labels) {
  const auto differs = [&](std::size_t n) {
    const auto value = load<Sample, IsSwapped>(samples, n);
    return static_cast<decltype(value)>(nearby_label(value)) != value;
  };
  int any_differs = 0;  // unlike a search, this vectorises
  for (std::size_t n = 0; n < labels.size(); ++n) {
    any_differs |= differs(n);
    labels[n] = nearby_label(load<Sample, IsSwapped>(samples, n));
  }
  if (any_differs == 0) return;
  std::size_t first = 0;
  while (!differs(first)) ++first;
  throw BadInput(fmt::format(
      "holds the value {}, but labels are whole numbers that fit a signed 32-bit integer. The image must be segmented "
      "into labels first",
      load<Sample, IsSwapped>(samples, first)));
}

/// From the one of `Samples` that has the size of `type`, if any has.
template <class... Samples>
Conversion conversion_among(SampleType type) {
  const std::array<std::pair<Index, Conversion>, sizeof...(Samples)> conversions{
      {{sizeof(Samples), type.is_swapped ? convert<Samples, true> : convert<Samples, false>}...}};
  for (const auto& [bytes, conversion] : conversions) {
    if (bytes == type.bytes) return conversion;
  }
  return nullptr;
}

Conversion find_conversion(SampleType type) {
  switch (type.kind) {
    case SampleType::Kind::boolean:
      return conversion_among<Boolean>(type);
    case SampleType::Kind::unsigned_integer:
      return conversion_among<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>(type);
    case SampleType::Kind::signed_integer:
      return conversion_among<std::int8_t, std::int16_t, std::int32_t, std::int64_t>(type);
    case SampleType::Kind::floating:
      return conversion_among<Half, float, double>(type);
    default:
      return nullptr;
  }
}

}  // namespace

Conversion conversion_from(SampleType type, const std::string& name) {
  if (const Conversion conversion = find_conversion(type)) return conversion;
  throw BadInput(fmt::format("holds {}, which cannot be read as labels. Save it as 8-bit or 16-bit integers", name));
}

}  // namespace halocline
