// How fields pass between a model and formulas or files: through the host, a few planes at a time.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "kernels/cpu/cpu.hpp"
#include "kernels/portable.hpp"

namespace halocline {

/// Fills `values` with some planes of a field, counted in the whole grid.
using PlaneSource = std::function<void(Range planes, std::span<double> values)>;
/// By the field's name.
using FieldSources = std::map<std::string, PlaneSource>;

/// The same source, which also raises `largest` to the largest magnitude that it has given.
inline PlaneSource noting_largest(PlaneSource source, double& largest) {
  return [source = std::move(source), &largest](Range planes, std::span<double> values) {
    source(planes, values);
    for (const double value : values) largest = std::max(largest, std::abs(value));
  };
}

/// Pieces are small, so that no host needs a copy of a field and no I/O call nears the 2 GiB that MPI can count.
inline std::vector<Range> pieces_of(Range planes, Index plane_bytes) {
  constexpr Index piece_bytes = 1 << 25;
  const int piece_planes = static_cast<int>(std::max<Index>(piece_bytes / std::max<Index>(plane_bytes, 1), 1));
  std::vector<Range> pieces;
  for (int k = planes.begin; k < planes.end; k += piece_planes) {
    pieces.push_back({k, std::min(k + piece_planes, planes.end)});
  }
  return pieces;
}

/// The coordinates along one axis of a dataset.
struct Scale {
  std::string name;
  std::vector<double> values;

  int size() const { return static_cast<int>(values.size()); }
};

/// Some planes of a field as they lie in memory.
struct StoredPlanes {
  Range planes;
  std::span<const std::byte> bytes;
  bool is_single = false;  // in precision
  /// Copies from a back end's memory to the host. Empty where `bytes` can be read as they are.
  std::function<void(void* to, Runs runs)> download = nullptr;
  std::shared_ptr<const void> owner = nullptr;  // of the bytes, where no model is

  /// Copies some runs of `bytes` to the host.
  void gather(void* to, Runs runs) const { download ? download(to, runs) : Cpu::gather(to, runs); }
  std::size_t plane_bytes() const { return bytes.empty() ? 0 : bytes.size() / planes.size(); }
  std::span<const std::byte> bytes_of(Range some) const {
    return bytes.subspan((some.begin - planes.begin) * plane_bytes(), some.size() * plane_bytes());
  }

  /// Calls take(piece), with pieces on the host.
  template <class Take>
  void for_each_piece(Take take) const {
    std::vector<std::byte> copy;
    for (const Range piece : pieces_of(planes, plane_bytes())) {
      auto part = bytes_of(piece);
      if (download) {
        copy.resize(part.size());
        download(copy.data(), {part.data(), part.size()});
        part = copy;
      }
      take(StoredPlanes{piece, part, is_single});
    }
  }
};

}  // namespace halocline
