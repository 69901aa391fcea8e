// The checksums of an HDF5 file. They are sums of hashes, so ranks may take any share of the terms.
#pragma once

#include <cstdint>

#include "solver/grid/planes.hpp"

namespace halocline {

using Checksum = std::uint64_t;

/// What one pass over the values of a dataset finds.
struct Digest {
  Checksum checksum = 0;
  bool is_finite = true;

  /// The values are on the host.
  void add(const StoredPlanes& values);
};

/// Of a text or a list, which counts as one plane.
Checksum checksum_of(std::span<const std::byte> whole);

/// A dataset's checksum is the sum of these.
Checksum plane_term(int plane, std::span<const std::byte> bytes);

// The terms of a file's own checksum.
Checksum attribute_term(const std::string& name, double value);
Checksum dataset_term(const std::string& name, Checksum checksum);

}  // namespace halocline
