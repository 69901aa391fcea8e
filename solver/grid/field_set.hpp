#pragma once

#include "kernels/buffer.hpp"
#include "solver/grid/grid.hpp"
#include "solver/grid/planes.hpp"

namespace halocline {

/// Where fields lie in one allocation, in values. Every field's plane 0 starts on 256 bytes, as the FFTs want.
struct FieldLayout {
  Range planes;
  int plane_size;
  int ghosts_below = ghost_planes_below;
  int ghosts_above = ghost_planes_above;

  Index offset(int field) const { return round_up(Index{ghosts_below} * plane_size, alignment) + field * stride(); }
  Index points() const { return Index{planes.size()} * plane_size; }
  Index size(int fields) const { return fields == 0 ? 0 : fields * stride() + alignment; }

 private:
  static constexpr Index alignment = 64;
  // Keeps the fields of a power-of-two grid out of each other's cache sets.
  static constexpr Index skew = alignment;

  Index stride() const {
    return round_up(Index{planes.size() + ghosts_below + ghosts_above} * plane_size, alignment) + skew;
  }
};

/// Some fields on one slab. While they hold nothing of value, their memory can be lent as scratch space.
template <class Backend, class Real>
class FieldSet {
 public:
  FieldSet(Backend& backend, FieldLayout layout, int fields, Index min_scratch = 0)
      : backend_(backend), layout_(layout), storage_(backend, std::max(layout.size(fields), min_scratch)) {}

  /// Plane 0 of a field; its ghost planes lie around it.
  Real* operator[](int field) const { return storage_.data() + layout_.offset(field); }
  std::span<Real> scratch() const { return storage_.span(); }

  void fill(int field, const PlaneSource& source) const {
    std::vector<double> values;
    std::vector<Real> narrowed;
    for (const Range piece : pieces_of(layout_.planes, layout_.plane_size * Index{sizeof(double)})) {
      values.resize(Index{piece.size()} * layout_.plane_size);
      source(piece, values);
      if constexpr (std::is_same_v<Real, double>) {
        put(field, piece.begin, values);
      } else {
        narrowed.assign(values.begin(), values.end());
        put(field, piece.begin, narrowed);
      }
    }
  }

  /// `first_plane` counts in the whole grid.
  void put(int field, int first_plane, const std::vector<Real>& values) const {
    backend_.copy((*this)[field] + Index{first_plane - layout_.planes.begin} * layout_.plane_size, values.data(),
                  values.size() * sizeof(Real));
  }

  StoredPlanes stored(int field) const {
    return {layout_.planes, std::as_bytes(std::span((*this)[field], layout_.points())), std::is_same_v<Real, float>,
            [this](void* to, Runs runs) { backend_.gather(to, runs); }};
  }

 private:
  Backend& backend_;
  FieldLayout layout_;
  Buffer<Backend, Real> storage_;
};

}  // namespace halocline
