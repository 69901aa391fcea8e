#pragma once

#include "kernels/buffer.hpp"
#include "solver/grid/grid.hpp"
#include "solver/grid/planes.hpp"

namespace halocline {

/// Where fields lie in one allocation, in doubles. Every field's plane 0 starts on 256 bytes, as the FFTs want.
struct FieldLayout {
  Range planes;
  int plane_size;

  Index offset(int field) const {
    return round_up(Index{ghost_planes_below} * plane_size, alignment) + field * stride();
  }
  Index size(int fields) const { return fields == 0 ? 0 : fields * stride() + alignment; }

 private:
  static constexpr Index alignment = 32;
  // Keeps the fields of a power-of-two grid out of each other's cache sets.
  static constexpr Index skew = 3 * alignment;

  Index stride() const {
    return round_up(Index{ghost_planes_below + planes.size() + ghost_planes_above} * plane_size, alignment) + skew;
  }
};

/// Some fields on one slab. While they hold nothing of value, their memory can be lent as scratch space.
template <class Backend>
class FieldSet {
 public:
  FieldSet(Backend& backend, FieldLayout layout, int fields, Index min_scratch = 0)
      : backend_(backend), layout_(layout), storage_(backend, std::max(layout.size(fields), min_scratch)) {}

  /// Plane 0 of a field; its ghost planes lie around it.
  double* operator[](int field) const { return storage_.data() + layout_.offset(field); }
  std::span<double> scratch() const { return storage_.span(); }

  void fill(int field, const PlaneSource& source) {
    for_each_piece(source, layout_.planes, layout_.plane_size, [&](Range piece, std::span<const double> values) {
      backend_.copy(start_of(field, piece), values.data(), values.size_bytes());
    });
  }

  /// Reads the field as it is when the source is called.
  PlaneSource source(int field) const {
    return [this, field](Range piece, std::span<double> values) {
      backend_.copy(values.data(), start_of(field, piece), values.size_bytes());
    };
  }

 private:
  double* start_of(int field, Range piece) const {
    return (*this)[field] + Index{piece.begin - layout_.planes.begin} * layout_.plane_size;
  }

  Backend& backend_;
  FieldLayout layout_;
  Buffer<Backend, double> storage_;
};

}  // namespace halocline
