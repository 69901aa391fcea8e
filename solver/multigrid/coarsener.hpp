#pragma once

#include "comm/reduction.hpp"
#include "solver/multigrid/blocks.hpp"
#include "solver/multigrid/coarse_network.hpp"

namespace halocline {

/// How one rank's nodes are joined. A node with no edge is in no aggregate, and has a negative parent.
template <class Backend>
struct Aggregates {
  Index count = 0;
  NodeValues<Backend, int> parents;
  Buffer<Backend, Index> starts;  // of each one's members, and their end
  Buffer<Backend, int> members;
};

/// Makes the next level of a network. Every call is collective.
template <class Backend, class Network>
class Coarsener {
 public:
  Coarsener(Link<Backend>& link, const Grid& grid, const Network& network, const HaloShape& halo)
      : link_(link), network_(network), halo_(halo) {
    for (const int d : {X, Y, Z}) periods_.length[d] = grid.axes[d].periodic ? grid.axes[d].length() : 0;
  }

  /// Returns whether any node has edges that matter beside its sink.
  bool survey(const float* sinks, const Blocks& blocks) {
    std::array<Buffer<Backend, double>, 3> faces;
    std::array<Buffer<Backend, int>, 3> has_grown;
    std::array<BlockLine, 3> lines{};
    for (const int d : {X, Y, Z}) {
      faces[d] = {backend_, blocks.faces(d)};
      has_grown[d] = {backend_, blocks.has_grown(d)};
      lines[d] = {static_cast<int>(has_grown[d].size()), faces[d].data(), has_grown[d].data()};
    }
    Reduction<Backend, Tally<1, 0>> ungrounded(link_);
    for_each(backend_, halo_.size, FindTraits<Network>{network_, sinks, lines, traits_.data(), parents()},
             ungrounded.mine());
    return ungrounded.total().value[0] > 0;
  }

  /// After `survey`.
  std::pair<Aggregates<Backend>, CoarseNetwork<Backend>> coarsen(const Owners& owners) {
    for_each(backend_, halo_.size, JoinNodes<Network>{network_, traits_.data(), parents()});
    number_aggregates();
    list_members();

    CoarseNetwork<Backend> coarse{coarse_halo(owners), {backend_, joined_.count + 1}, {}, {}};
    coarse.centres = {backend_, coarse.halo};
    for_each(backend_, joined_.count,
             PlaceAggregates<Network>{network_, periods_, traits_.data(), joined_.starts.data(), joined_.members.data(),
                                      coarse.centres.data()});
    coarse.halo.exchange(link_, coarse.centres.data());
    traits_ = Buffer<Backend, Traits>();

    const auto connect = [&] {
      for_each(backend_, joined_.count,
               ConnectAggregates<Network>{network_, periods_, parents(), joined_.starts.data(), joined_.members.data(),
                                          coarse.centres.data(), coarse.starts.data(), coarse.edges.data()});
    };
    connect();
    coarse.edges = {backend_, counts_to_starts(coarse.starts)};
    if (coarse.edges.size() > 0) connect();
    return {std::move(joined_), std::move(coarse)};
  }

 private:
  int* parents() const { return joined_.parents.data(); }

  /// The last entry is spare, and gets the total.
  Index counts_to_starts(const Buffer<Backend, Index>& counts) const {
    running_sum(backend_, counts.span());
    return download(backend_, counts.data() + counts.size() - 1);
  }

  void number_aggregates() {
    const Buffer<Backend, Index> numbers(backend_, halo_.size + 1);
    for_each(backend_, halo_.size, MarkRoots{parents(), numbers.data()});
    joined_.count = counts_to_starts(numbers);
    joined_.starts = {backend_, joined_.count + 1};
    for_each(backend_, halo_.size, NumberParents{numbers.data(), parents(), joined_.starts.data()});
  }

  void list_members() {
    joined_.members = {backend_, counts_to_starts(joined_.starts)};
    const Buffer<Backend, Index> listed(backend_, joined_.count);
    for_each(backend_, halo_.size,
             ListMembers{parents(), joined_.starts.data(), listed.data(), joined_.members.data()});
  }

  /// The ghosts of the coarse level are the parents of this one's.
  HaloShape coarse_halo(const Owners& owners) {
    HaloShape coarse = owners.halo(joined_.count);
    if (owners.count() == 1) return coarse;
    halo_.exchange(link_, parents());
    const std::vector<Index> counts = link_.world().gather(joined_.count);
    const auto adopt = [&](Index first, Index ghosts, Index shift) {
      const Buffer<Backend, AdoptGhosts::Totals> reach(backend_, 1);
      for_each(backend_, ghosts,
               AdoptGhosts{parents() + first, static_cast<int>(shift), static_cast<int>(joined_.count)}, reach.data());
      return static_cast<Index>(download(backend_, reach.data()).value[0]);
    };
    if (halo_.rank_below) {
      coarse.ghosts_below = adopt(-halo_.ghosts_below, halo_.ghosts_below, -counts[*halo_.rank_below]);
    }
    if (halo_.rank_above) coarse.ghosts_above = adopt(halo_.size, halo_.ghosts_above, joined_.count);
    match_halo(link_.world(), coarse);
    return coarse;
  }

  Link<Backend>& link_;
  Backend& backend_ = link_.backend();
  Network network_;
  HaloShape halo_;
  Periods periods_{};
  Buffer<Backend, Traits> traits_{backend_, halo_.size};
  Aggregates<Backend> joined_{0, {backend_, halo_}, {}, {}};
};

}  // namespace halocline
