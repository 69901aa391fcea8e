// The operations of a multigrid cycle, on cells and on graphs alike. See kernels/heat/conduct.hpp for the protocol.
//
// A cycle only proposes a direction, so it works in single precision. Its right-hand sides are divided by the diagonal.
#pragma once

#include "kernels/network/network.hpp"

namespace halocline {

/// What the operations of a cycle have in common.
struct OnRightHandSide {
  using Stored = float;
  using Real = float;
  using Totals = NoTally;
  static constexpr bool is_driven = false;

  const float* rhs;
  float* out;

  HALOCLINE_HD float load(Index at) const { return rhs[at]; }
  HALOCLINE_HD void prefetch(Index at) const { halocline::prefetch(rhs + at); }
};

/// A Jacobi sweep of weight w has the factors 1, w and w. A node with no edge gets its exact value.
struct Relax : OnRightHandSide {
  float of_value;
  float of_rhs;
  float of_inflow;

  HALOCLINE_HD Totals operator()(const Junction<float>& node, float given) const {
    const float inflow = node.net_inflow() * reciprocal(node.diagonal());
    const float relaxed = of_value * node.value + of_rhs * given + of_inflow * inflow;
    out[node.at] = node.edges > 0 ? relaxed : given;
    return {};
  }
};

/// The heat that the field leaves unbalanced.
struct Defect : OnRightHandSide {
  HALOCLINE_HD Totals operator()(const Junction<float>& node, float given) const {
    out[node.at] = node.diagonal() * given + node.net_inflow();
    return {};
  }
};

struct KeepSinks : OnRightHandSide {
  HALOCLINE_HD Totals operator()(const Junction<float>& node, float /*given*/) const {
    out[node.at] = node.sink;
    return {};
  }
};

struct KeepDiagonal : OnRightHandSide {
  HALOCLINE_HD Totals operator()(const Junction<float>& node, float /*given*/) const {
    out[node.at] = node.diagonal();
    return {};
  }
};

/// Sums over the members of each aggregate.
template <class Real>
struct Restrict {
  const Index* starts;
  const int* members;
  const Real* fine;
  Real* coarse;
  const float* divisors = nullptr;

  HALOCLINE_HD void operator()(Index node) const {
    double sum = 0;
    for (Index n = starts[node]; n < starts[node + 1]; ++n) sum += fine[members[n]];
    if (divisors != nullptr) sum = divisors[node] > 0 ? sum / divisors[node] : 0;
    coarse[node] = static_cast<Real>(sum);
  }
};

/// Gives each member its aggregate's value, on top of `kept` times its own.
template <class Real>
struct Prolong {
  const int* parents;
  const Real* coarse;
  Real* fine;
  Real kept;

  HALOCLINE_HD void operator()(Index node) const {
    const int parent = parents[node];
    if (parent >= 0) fine[node] = kept * fine[node] + coarse[parent];
  }
};

/// The scalars of flexible conjugate gradients. A step goes `length` along proposal + `turn` * the last direction.
struct Search {
  double length = 0;
  double turn = 0;
  double curvature = 0;  // of that direction: p A p

  /// By how much the step lowers the square of the error's energy norm.
  HALOCLINE_HD double gain() const { return length * length * curvature; }
};

/// The products of a proposal z, which is the field, with the last direction p and the residual r.
template <class Direction>
struct MeasureProposal {
  enum Entry { zAz, pAz, zr, pr };
  using Stored = float;
  using Real = double;
  using Totals = Tally<4, 0>;
  static constexpr bool is_driven = false;

  struct Loaded {
    float rhs;
    Direction direction;
  };

  const float* rhs;
  const Direction* direction;

  HALOCLINE_HD Loaded load(Index at) const { return {read_only(rhs + at), read_only(direction + at)}; }
  HALOCLINE_HD void prefetch(Index at) const {
    halocline::prefetch(rhs + at);
    halocline::prefetch(direction + at);
  }

  HALOCLINE_HD Totals operator()(const Junction<double>& node, Loaded loaded) const {
    const double product = -node.net_inflow();
    const double residual = loaded.rhs * node.diagonal();
    return {{node.value * product, loaded.direction * product, node.value * residual, loaded.direction * residual}};
  }
};

/// Finds the best step in the plane of the proposal and the last direction, whatever made the proposal.
struct ChooseStep {
  GatheredTally<Tally<4, 0>> products;
  const Search* last;  // null where there is none
  Search* next;

  HALOCLINE_HD void operator()(Index /*item*/) const {
    const auto [zAz, pAz, zr, pr] = products.take().value;
    const double turn = last != nullptr && last->curvature > 0 ? -pAz / last->curvature : 0;
    const double curvature = zAz + turn * pAz;
    // A proposal along the last direction leaves round-off alone.
    const bool is_new = !(curvature <= 1e-10 * zAz || zAz <= 0);
    *next = is_new ? Search{(zr + turn * pr) / curvature, turn, curvature} : Search{};
  }
};

/// What is left of the right-hand side after a step along the field.
struct Deflate : OnRightHandSide {
  const Search* search;

  HALOCLINE_HD Totals operator()(const Junction<float>& node, float given) const {
    const auto length = static_cast<float>(search->length);
    out[node.at] = node.diagonal() > 0 ? given + length * node.net_inflow() / node.diagonal() : 0;
    return {};
  }
};

/// The end of two steps from zero, from their proposals. It replaces the second.
struct CombineSteps {
  const Search* steps;
  const float* first;
  float* second;

  HALOCLINE_HD void operator()(Index node) const {
    const double of_first = steps[0].length + steps[1].length * steps[1].turn;
    second[node] = static_cast<float>(of_first * first[node] + steps[1].length * second[node]);
  }
};

}  // namespace halocline
