// A network of conductances: nodes, the edges between them, and from each node a sink to ground.
#pragma once

#include <algorithm>
#include <cfloat>

#include "kernels/tally.hpp"

namespace halocline {

/// One node, as a sweep over some field of a network shows it to an operation.
template <class Real>
struct Junction {
  Index at;
  Real value;
  Real inflow;  // the sum over its edges of conductance * (the other's value - value)
  Real edges;   // the sum of their conductances
  Real sink;

  /// Minus the matrix times the field. Made of differences, it loses no digits where the conductances differ widely.
  HALOCLINE_HD Real net_inflow() const { return inflow - sink * value; }
  HALOCLINE_HD Real diagonal() const { return edges + sink; }
};

struct alignas(8) Edge {
  int to;
  float conductance;
};

/// Rounds a conductance without cutting its edge.
HALOCLINE_HD float as_conductance(double exact) { return std::max(static_cast<float>(exact), FLT_MIN); }

/// One rank's nodes of a coarse network. An edge to a node before or after them leads to another rank.
struct Graph {
  int nodes;
  const Index* starts;  // of each node's edges, and their end
  const Edge* edges;
  const Vec3* centres;

  /// Calls visit(to, conductance) for each edge.
  template <class Visit>
  HALOCLINE_HD void for_each_edge(int node, Visit visit) const {
    const Index end = starts[node + 1];
    for (Index n = starts[node]; n < end; ++n) {
      const Edge edge = edges[n];
      visit(edge.to, edge.conductance);
    }
  }

  HALOCLINE_HD Vec3 centre(int node) const { return centres[node]; }
};

/// Feeds an operation from a graph, as `conduct` does from cells. An item is a node.
template <class Op>
struct OnGraph {
  using Real = typename Op::Real;
  using Totals = typename Op::Totals;

  Graph graph;
  const float* sinks;
  const float* field;
  Op op;

  HALOCLINE_HD Totals operator()(Index node) const {
    const auto loaded = op.load(node);
    Junction<Real> junction{node, field[node], 0, 0, sinks[node]};
    graph.for_each_edge(static_cast<int>(node), [&](int to, Real conductance) {
      junction.inflow += conductance * (field[to] - junction.value);
      junction.edges += conductance;
    });
    return op(junction, loaded);
  }
};

}  // namespace halocline
