#pragma once

#include <algorithm>

#include "comm/link.hpp"
#include "comm/slab.hpp"

namespace halocline {

/// Fields whose ghost planes are filled together: one plane below, and `planes_above` above.
template <class Real>
struct HaloFields {
  std::vector<Real*> fields;
  int planes_above = 1;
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

  /// Calls sweep(planes) on parts that cover the slab, hiding two exchanges behind the interior: that of `inputs`,
  /// which the edge planes read, and that of `outputs`, which they write.
  template <class Sweep>
  void overlap(const HaloFields<Real>& inputs, Sweep sweep, const HaloFields<Real>& outputs) {
    const int planes = slab_.planes.size();
    if (!slab_.rank_below && !slab_.rank_above) return sweep(Range{0, planes});
    const Range interior{1, std::max(1, planes - inputs.planes_above)};
    const int middle = interior.begin + interior.size() / 2;

    start(inputs);
    sweep(Range{interior.begin, middle});
    link_.finish();
    sweep(Range{0, interior.begin});
    sweep(Range{interior.end, planes});
    start(outputs);
    sweep(Range{middle, interior.end});
    link_.finish();
  }

  /// Link::finish ends it.
  void start(const HaloFields<Real>& halo) {
    const int top = slab_.planes.size();
    Exchange exchange;
    for (Real* field : halo.fields) {
      const auto add = [&](std::vector<Message>& list, std::optional<int> peer, int first, int count) {
        if (peer) list.push_back({as_words(std::span(field + first * plane_size_, count * plane_size_)), *peer});
      };
      // In a ring of two ranks both neighbours are one peer, and only this order keeps the two halos apart.
      add(exchange.sends, slab_.rank_above, top - 1, 1);
      add(exchange.sends, slab_.rank_below, 0, halo.planes_above);
      add(exchange.receives, slab_.rank_below, -1, 1);
      add(exchange.receives, slab_.rank_above, top, halo.planes_above);
    }
    link_.start(exchange);
  }

 private:
  Link<Backend>& link_;
  Slab slab_;
  Index plane_size_;
};

}  // namespace halocline
