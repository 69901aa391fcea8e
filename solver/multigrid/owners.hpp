// The ranks that hold a coarse level. As levels shrink, neighbours hand their nodes to one of them.
#pragma once

#include "comm/halos.hpp"
#include "comm/world.hpp"
#include "solver/grid/grid.hpp"

namespace halocline {

/// Every rank whose number is a multiple of the stride.
struct Owners {
  int rank;
  int ranks;
  bool is_periodic;
  int stride = 1;

  int count() const { return ceil_div(ranks, stride); }
  /// The ranks whose nodes are held together with this one's, by the first of them.
  Range group() const { return {rank / stride * stride, std::min((rank / stride + 1) * stride, ranks)}; }
  bool includes_me() const { return rank == group().begin; }

  /// With no ghosts yet.
  HaloShape halo(Index nodes) const {
    if (!includes_me()) return {};
    const Slab slab(count(), is_periodic, rank / stride, count());
    const auto in_world = [&](std::optional<int> owner) { return owner ? std::optional(*owner * stride) : owner; };
    return {nodes, in_world(slab.rank_below), in_world(slab.rank_above)};
  }

  /// Where their parts of the box begin and end along z.
  std::vector<double> cuts(const Grid& grid) const {
    std::vector<double> places;
    for (int owner = 0; owner < ranks; owner += stride) {
      places.push_back(grid.axes[Z].faces[grid.slab(owner, ranks).planes.begin]);
    }
    places.push_back(grid.axes[Z].faces.back());
    return places;
  }
};

/// Learns from the neighbours' ghosts what to send them. Collective.
inline void match_halo(const World& world, HaloShape& halo) {
  const std::vector<Index> below = world.gather(halo.ghosts_below);
  const std::vector<Index> above = world.gather(halo.ghosts_above);
  halo.sent_up = halo.rank_above ? below[*halo.rank_above] : 0;
  halo.sent_down = halo.rank_below ? above[*halo.rank_below] : 0;
}

/// Moves a list, of which each rank of a group has a part, to their owner and back. By default it moves nothing.
class Handover {
 public:
  Handover() = default;
  /// Collective.
  Handover(const World& world, const Owners& owners, Index my_part) : my_part_(my_part) {
    const std::vector<Index> parts = world.gather(my_part);
    if (!owners.includes_me()) owner_ = owners.group().begin;
    for (int rank = owners.group().begin; rank < owners.group().end; ++rank) {
      if (rank == owners.rank) my_start_ = total_;
      if (!owner_ && rank != owners.rank) followers_.push_back({rank, total_, parts[rank]});
      total_ += parts[rank];
    }
  }

  /// Of this rank's part, in the group's list.
  Index start() const { return my_start_; }
  Index total() const { return total_; }
  /// What this rank holds after a `collect`.
  Index held() const { return owner_ ? 0 : total_; }

  /// The owner's own part must be at the start of `all` already.
  template <class Backend, class T>
  void collect(Link<Backend>& link, T* mine, T* all) const {
    link.start(messages(mine, all));
    link.finish();
  }

  template <class Backend, class T>
  void distribute(Link<Backend>& link, T* values) const {
    Exchange exchange = messages(values, values);
    std::swap(exchange.sends, exchange.receives);
    link.start(exchange);
    link.finish();
  }

 private:
  struct Part {
    int rank;
    Index start;
    Index size;
  };

  template <class T>
  Exchange messages(T* mine, T* all) const {
    Exchange exchange;
    add_message(exchange.sends, owner_, mine, my_part_);
    for (const Part& part : followers_) add_message(exchange.receives, part.rank, all + part.start, part.size);
    return exchange;
  }

  std::optional<int> owner_;  // unless it is this rank
  std::vector<Part> followers_;
  Index my_part_ = 0;
  Index my_start_ = 0;
  Index total_ = 0;
};

}  // namespace halocline
