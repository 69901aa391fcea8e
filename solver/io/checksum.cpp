#include "solver/io/checksum.hpp"

#include <xxhash.h>

#include <bit>

namespace halocline {
namespace {

Checksum hash(std::span<const std::byte> bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

template <class Real>
bool are_finite(std::span<const std::byte> bytes) {
  const auto* values = reinterpret_cast<const Real*>(bytes.data());
  Real zero = 0;  // or NaN; unlike a search, this vectorises
#pragma omp simd reduction(+ : zero)
  for (std::size_t n = 0; n < bytes.size() / sizeof(Real); ++n) zero += 0 * values[n];
  return zero == 0;
}

}  // namespace

void Digest::add(const StoredPlanes& values) {
  for (int k = values.planes.begin; k < values.planes.end; ++k) {
    const auto plane = values.bytes_of({k, k + 1});
    checksum += plane_term(k, plane);
    is_finite &= values.is_single ? are_finite<float>(plane) : are_finite<double>(plane);
  }
}

Checksum checksum_of(std::span<const std::byte> whole) { return hash(whole, 0); }

Checksum plane_term(int plane, std::span<const std::byte> bytes) { return hash(bytes, plane); }

Checksum attribute_term(const std::string& name, double value) {
  return dataset_term(name, std::bit_cast<std::uint64_t>(value));
}

Checksum dataset_term(const std::string& name, Checksum checksum) {
  return hash(std::as_bytes(std::span(name)), checksum);
}

}  // namespace halocline
