#pragma once

#include <algorithm>

#include "comm/link.hpp"
#include "comm/slab.hpp"

namespace halocline {

/// A rank's run of values, with the ghosts that lie before and after it.
struct HaloShape {
  Index size = 0;
  std::optional<int> rank_below;
  std::optional<int> rank_above;
  Index ghosts_below = 0;
  Index ghosts_above = 0;
  // Of its own values, those that are the neighbours' ghosts.
  Index sent_down = 0;
  Index sent_up = 0;

  template <class T>
  void add_messages(T* values, Exchange& exchange) const {
    // In a ring of two ranks both neighbours are one peer, and only this order keeps the two halos apart.
    add_message(exchange.sends, rank_above, values + size - sent_up, sent_up);
    add_message(exchange.sends, rank_below, values, sent_down);
    add_message(exchange.receives, rank_below, values - ghosts_below, ghosts_below);
    add_message(exchange.receives, rank_above, values + size, ghosts_above);
  }

  template <class Backend, class T>
  void exchange(Link<Backend>& link, T* values) const {
    Exchange messages;
    add_messages(values, messages);
    link.start(messages);
    link.finish();
  }
};

inline HaloShape halo_of_planes(const Slab& slab, Index plane_size, int planes_below = 1, int planes_above = 1) {
  const Index below = planes_below * plane_size;
  const Index above = planes_above * plane_size;
  return {slab.planes.size() * plane_size, slab.rank_below, slab.rank_above, below, above, above, below};
}

/// Fields whose ghost planes are filled together.
template <class Real>
struct HaloFields {
  std::vector<Real*> fields;
  int planes_above = 1;
  int planes_below = 1;
};

/// A halo is a run of whole planes, so it travels from field to field with no packing.
template <class Backend, class Real>
class Halos {
 public:
  Halos(Link<Backend>& link, const Slab& slab, int plane_size) : link_(link), slab_(slab), plane_size_(plane_size) {}

  void exchange(const HaloFields<Real>& halo) {
    start(halo);
    link_.finish();
  }

  /// Calls sweep(planes) on parts that cover the slab, hiding two exchanges behind them: that of `inputs`, which the
  /// edge planes read, and that of `outputs`, which they write.
  template <class Sweep>
  void overlap(const HaloFields<Real>& inputs, Sweep sweep, const HaloFields<Real>& outputs) {
    const int planes = slab_.planes.size();
    if (!slab_.rank_below && !slab_.rank_above) return sweep(Range{0, planes});
    // With outputs, the parts are quarters: each edge's halo then travels behind the next part, and none is so thin
    // that starting it costs more than its planes.
    const int edge = outputs.fields.empty() ? 0 : planes / 4;
    const int low = std::max(inputs.planes_below, edge);
    const int high = std::max(low, planes - std::max(inputs.planes_above, edge));
    const int middle = outputs.fields.empty() ? high : (low + high) / 2;

    start(inputs);
    sweep(Range{low, middle});
    link_.finish();
    sweep(Range{0, low});
    start({outputs.fields, outputs.planes_above, 0});
    sweep(Range{high, planes});
    start({outputs.fields, 0, outputs.planes_below});
    sweep(Range{middle, high});
    link_.finish();
  }

  /// Link::finish ends it.
  void start(const HaloFields<Real>& halo) {
    const HaloShape shape = halo_of_planes(slab_, plane_size_, halo.planes_below, halo.planes_above);
    Exchange exchange;
    for (Real* field : halo.fields) shape.add_messages(field, exchange);
    link_.start(exchange);
  }

 private:
  Link<Backend>& link_;
  Slab slab_;
  Index plane_size_;
};

}  // namespace halocline
