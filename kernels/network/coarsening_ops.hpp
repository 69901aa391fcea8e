// How the nodes of a network, cells or a graph, are joined into those of a coarser one. An item is a node.
//
// An aggregate is a part of one block of the grid that strong edges hold together. So none spans a gap or a poor
// conductor, and every connected body ends as one node.
#pragma once

#include <algorithm>
#include <climits>
#include <cmath>

#include "kernels/network/network.hpp"

namespace halocline {

/// An edge is strong for a node where it conducts this part of the node's strongest.
inline constexpr float strong_part = 0.2F;

/// The blocks along one axis.
struct BlockLine {
  int count;
  const double* starts;
  const int* has_grown;  // since the finer level

  HALOCLINE_HD int find(double position) const {
    int block = 0;
    for (int left = count; left > 1; left -= left / 2) {
      if (starts[block + left / 2] <= position) block += left / 2;
    }
    return block;
  }
};

struct alignas(8) Traits {
  float strongest;
  unsigned block : 30;  // only neighbours are compared, so the number may wrap
  unsigned has_grown : 1;
  /// Its sink dwarfs its edges. Joined to a good conductor that floats, it would pin it.
  unsigned is_grounded : 1;

  HALOCLINE_HD bool binds(const Traits& other, float conductance) const {
    if (is_grounded || other.is_grounded) return is_grounded && other.is_grounded;
    return conductance >= strong_part * std::max(strongest, other.strongest);
  }
};

/// Also makes each node that has an edge an aggregate of its own, and counts those that a sweep cannot settle.
template <class Network>
struct FindTraits {
  using Totals = Tally<1, 0>;

  Network network;
  const float* sinks;
  std::array<BlockLine, 3> blocks;
  Traits* traits;
  int* parents;

  HALOCLINE_HD Totals operator()(Index item) const {
    const auto node = static_cast<int>(item);
    float strongest = 0;
    network.for_each_edge(node, [&](int /*to*/, float conductance) { strongest = std::max(strongest, conductance); });
    parents[node] = strongest > 0 ? node : -1;
    if (strongest == 0) return {};
    const Vec3 centre = network.centre(node);
    unsigned block = 0;
    bool has_grown = false;
    unrolled<3>([&](auto d) {
      const int place = blocks[d].find(centre[d]);
      block = block * blocks[d].count + place;
      has_grown |= blocks[d].has_grown[place] != 0;
    });
    const bool is_grounded = strong_part * sinks[node] > strongest;
    traits[node] = {strongest, block % (1U << 30), has_grown, is_grounded};
    return {{is_grounded ? 0.0 : 1.0}};
  }
};

HALOCLINE_HD int root_of(int* parents, int node) {
  for (int parent = 0; (parent = atomic_read(parents[node])) != node;) node = parent;
  return node;
}

/// A union-find. The lowest node becomes the root, so the order of the threads changes nothing.
template <class Network>
struct JoinNodes {
  Network network;
  const Traits* traits;
  int* parents;

  HALOCLINE_HD void operator()(Index item) const {
    const auto node = static_cast<int>(item);
    const Traits mine = traits[node];
    if (mine.strongest == 0) return;
    bool is_alone = true;
    int refuge = -1;
    network.for_each_edge(node, [&](int to, float conductance) {
      if (to < 0 || to >= network.nodes) return;
      const Traits other = traits[to];
      const bool is_bound = mine.binds(other, conductance);
      if (is_bound && other.block == mine.block) {
        is_alone = false;
        if (to < node) unite(node, to);
      }
      if (refuge < 0 && conductance >= 0.999F * mine.strongest && (mine.has_grown || !is_bound)) refuge = to;
    });
    // One that is left over follows its strongest edge, to any block. Having no second one, it bridges nothing.
    if (is_alone && refuge >= 0 && !mine.is_grounded) unite(node, refuge);
  }

 private:
  HALOCLINE_HD void unite(int a, int b) const {
    while ((a = root_of(parents, a)) != (b = root_of(parents, b))) {
      if (atomic_replace(parents[std::max(a, b)], std::max(a, b), std::min(a, b))) return;
    }
  }
};

/// Points each node at its root, and puts a 1 at each root.
struct MarkRoots {
  int* parents;
  Index* marks;

  HALOCLINE_HD void operator()(Index item) const {
    const auto node = static_cast<int>(item);
    const int parent = atomic_read(parents[node]);
    if (parent == node) marks[node] = 1;
    if (parent >= 0 && parent != node) atomic_replace(parents[node], parent, root_of(parents, parent));
  }
};

struct NumberParents {
  const Index* numbers;  // by root
  int* parents;
  Index* sizes;

  HALOCLINE_HD void operator()(Index node) const {
    if (parents[node] < 0) return;
    parents[node] = static_cast<int>(numbers[parents[node]]);
    atomic_increment(sizes[parents[node]]);
  }
};

struct ListMembers {
  const int* parents;
  const Index* starts;
  Index* listed;
  int* members;

  HALOCLINE_HD void operator()(Index node) const {
    const int parent = parents[node];
    if (parent >= 0) members[starts[parent] + atomic_increment(listed[parent])] = static_cast<int>(node);
  }
};

/// The length of each periodic axis, and 0 for any other.
struct Periods {
  Vec3 length;

  /// The shortest way.
  HALOCLINE_HD Vec3 way(const Vec3& from, const Vec3& to) const {
    Vec3 way;
    unrolled<3>([&](auto d) {
      way[d] = to[d] - from[d];
      if (2 * std::abs(way[d]) > length[d]) way[d] -= std::copysign(length[d], way[d]);
    });
    return way;
  }

  HALOCLINE_HD double distance(const Vec3& from, const Vec3& to) const {
    const Vec3 v = way(from, to);
    return std::sqrt(v[X] * v[X] + v[Y] * v[Y] + v[Z] * v[Z]);
  }
};

/// Sorts each aggregate's members, so that sums over them have one order, and finds the centre of its conductance.
template <class Network>
struct PlaceAggregates {
  Network network;
  Periods periods;
  const Traits* traits;
  const Index* starts;
  int* members;
  Vec3* centres;

  HALOCLINE_HD void operator()(Index aggregate) const {
    int* const list = members + starts[aggregate];
    const Index count = starts[aggregate + 1] - starts[aggregate];
    for (Index n = 1; n < count; ++n) {
      const int member = list[n];
      Index place = n;
      for (; place > 0 && list[place - 1] > member; --place) list[place] = list[place - 1];
      list[place] = member;
    }
    const Vec3 first = network.centre(list[0]);
    Vec3 moment{};
    double weight = 0;
    for (Index n = 0; n < count; ++n) {
      const Vec3 way = periods.way(first, network.centre(list[n]));
      const double strongest = traits[list[n]].strongest;
      unrolled<3>([&](auto d) { moment[d] += strongest * way[d]; });
      weight += strongest;
    }
    unrolled<3>([&](auto d) { centres[aggregate][d] = first[d] + moment[d] / weight; });
  }
};

/// What stands for the parent of a ghost that has none, once parents may be negative.
inline constexpr int no_parent = INT_MIN;

/// Renumbers the parents that another rank has sent, and finds how far they lie from this rank's aggregates.
struct AdoptGhosts {
  using Totals = Tally<0, 1>;

  int* parents;
  int shift;
  int aggregates;

  HALOCLINE_HD Totals operator()(Index ghost) const {
    int& parent = parents[ghost];
    parent = parent < 0 ? no_parent : parent + shift;
    return {{parent == no_parent ? 0.0 : std::max(-parent, parent + 1 - aggregates)}};
  }
};

/// Sums the edges between aggregates. With no `edges`, it counts them into `edge_starts`.
template <class Network>
struct ConnectAggregates {
  Network network;
  Periods periods;
  const int* parents;
  const Index* starts;
  const int* members;
  const Vec3* centres;
  Index* edge_starts;
  Edge* edges;

  HALOCLINE_HD void operator()(Index aggregate) const {
    Index count = 0;
    for (int after = no_parent;;) {
      const Batch batch = neighbours(aggregate, after);
      if (edges != nullptr) conduct(aggregate, batch, edges + edge_starts[aggregate] + count);
      count += batch.size;
      if (batch.size < Batch::room) break;
      after = batch.to[Batch::room - 1];
    }
    if (edges == nullptr) edge_starts[aggregate] = count;
  }

 private:
  /// The lowest of some numbers, in order. An aggregate with more neighbours than fit takes several batches.
  struct Batch {
    static constexpr int room = 24;
    int size = 0;
    std::array<int, room> to;

    HALOCLINE_HD int place_of(int number) const {
      int place = 0;
      while (place < size && to[place] < number) ++place;
      return place;
    }

    HALOCLINE_HD void insert(int number) {
      const int place = place_of(number);
      if (place == room || (place < size && to[place] == number)) return;
      if (size < room) ++size;
      for (int n = size - 1; n > place; --n) to[n] = to[n - 1];
      to[place] = number;
    }
  };

  HALOCLINE_HD Batch neighbours(Index aggregate, int after) const {
    Batch batch;
    for (Index n = starts[aggregate]; n < starts[aggregate + 1]; ++n) {
      network.for_each_edge(members[n], [&](int to, float /*conductance*/) {
        if (parents[to] != aggregate && parents[to] > after) batch.insert(parents[to]);
      });
    }
    return batch;
  }

  /// A plain sum would conduct as if the aggregates were as near each other as their members.
  HALOCLINE_HD void conduct(Index aggregate, const Batch& batch, Edge* out) const {
    std::array<double, Batch::room> sums;
    for (int place = 0; place < batch.size; ++place) sums[place] = 0;
    for (Index n = starts[aggregate]; n < starts[aggregate + 1]; ++n) {
      const Vec3 from = network.centre(members[n]);
      network.for_each_edge(members[n], [&](int to, float conductance) {
        const int parent = parents[to];
        const int place = parent == aggregate ? batch.size : batch.place_of(parent);
        if (place == batch.size || batch.to[place] != parent) return;
        const double near = periods.distance(from, network.centre(to));
        const double far = periods.distance(centres[aggregate], centres[parent]);
        sums[place] += conductance * (near < far ? std::max(near / far, 0.5) : 1);
      });
    }
    for (int place = 0; place < batch.size; ++place) out[place] = {batch.to[place], as_conductance(sums[place])};
  }
};

/// Counts a rank's edges and nodes from the start of its group's. With a `period`, the group is a whole ring.
struct RenumberEdges {
  Edge* edges;
  int shift;
  int period;

  HALOCLINE_HD void operator()(Index edge) const {
    const int to = edges[edge].to + shift;
    edges[edge].to = period > 0 ? (to + period) % period : to;
  }
};

struct ShiftStarts {
  Index* starts;
  Index shift;

  HALOCLINE_HD void operator()(Index node) const { starts[node] += shift; }
};

}  // namespace halocline
