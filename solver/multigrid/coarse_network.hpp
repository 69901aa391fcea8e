#pragma once

#include "kernels/buffer.hpp"
#include "kernels/loops.hpp"
#include "kernels/network/coarsening_ops.hpp"
#include "solver/multigrid/owners.hpp"

namespace halocline {

/// One value for each node of a rank, or for `least` if that is more, with room for the ghosts.
template <class Backend, class T>
class NodeValues {
 public:
  NodeValues() = default;
  NodeValues(Backend& backend, const HaloShape& halo, Index least = 0)
      : first_(round_up(halo.ghosts_below, 64)),
        storage_(backend, first_ + std::max(halo.size + halo.ghosts_above, least)) {}

  T* data() const { return storage_.data() + first_; }

 private:
  Index first_ = 0;
  Buffer<Backend, T> storage_;
};

/// Owns what is behind a Graph.
template <class Backend>
struct CoarseNetwork {
  HaloShape halo;
  Buffer<Backend, Index> starts;
  Buffer<Backend, Edge> edges;
  NodeValues<Backend, Vec3> centres;

  Graph view() const { return {static_cast<int>(halo.size), starts.data(), edges.data(), centres.data()}; }

  /// The same network on fewer ranks, which spoils this one. `nodes` is the handover to those. Collective.
  CoarseNetwork handed_to(Link<Backend>& link, const Owners& owners, const Handover& nodes) const {
    Backend& backend = link.backend();
    const Handover of_edges(link.world(), owners, edges.size());
    const int period = owners.count() == 1 ? static_cast<int>(nodes.total()) : 0;
    for_each(backend, edges.size(), RenumberEdges{edges.data(), static_cast<int>(nodes.start()), period});
    for_each(backend, halo.size, ShiftStarts{starts.data(), of_edges.start()});

    CoarseNetwork whole{
        group_halo(link.world(), owners, nodes.held()), {backend, nodes.held() + 1}, {backend, of_edges.held()}, {}};
    whole.centres = {backend, whole.halo};
    const auto hand_over = [&](const Handover& handover, Index count, auto* mine, auto* all) {
      if (owners.includes_me() && count > 0) backend.copy(all, mine, count * sizeof *mine);
      handover.collect(link, mine, all);
    };
    hand_over(nodes, halo.size, starts.data(), whole.starts.data());
    hand_over(nodes, halo.size, centres.data(), whole.centres.data());
    hand_over(of_edges, edges.size(), edges.data(), whole.edges.data());
    const Index end = of_edges.held();
    upload(backend, whole.starts.data() + nodes.held(), end);
    whole.halo.exchange(link, whole.centres.data());
    return whole;
  }

 private:
  /// A group's ghosts are those of its first and its last member.
  HaloShape group_halo(const World& world, const Owners& owners, Index nodes) const {
    const Range group = owners.group();
    const bool is_last = halo.rank_above && !group.contains(*halo.rank_above);
    const std::vector<Index> above = world.gather(is_last ? halo.ghosts_above : 0);
    HaloShape whole = owners.halo(nodes);
    if (whole.rank_below) whole.ghosts_below = halo.ghosts_below;
    if (whole.rank_above) whole.ghosts_above = std::ranges::max(std::span(above).subspan(group.begin, group.size()));
    match_halo(world, whole);
    return whole;
  }
};

}  // namespace halocline
