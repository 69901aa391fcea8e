#pragma once

#include "kernels/network/cycle_ops.hpp"
#include "solver/multigrid/coarsener.hpp"

namespace halocline {

/// A coarse network with its vectors, and the ways to it from the finer one. Every call is collective.
template <class Backend>
class CoarseLevel {
 public:
  using Vector = NodeValues<Backend, float>;

  CoarseLevel(Link<Backend>& link, Index finer_nodes, Aggregates<Backend> aggregates, Handover handover,
              CoarseNetwork<Backend> coarse, bool accelerates)
      : network(std::move(coarse)),
        is_accelerated(accelerates),
        link_(link),
        finer_nodes_(finer_nodes),
        aggregates_(std::move(aggregates)),
        handover_(std::move(handover)) {
    for (Vector* vector : {&rhs, &solution, &work, &sinks, &diagonal_}) *vector = make_vector<float>();
    if (!is_accelerated) return;
    first_proposal = make_vector<float>();
    steps = {link.backend(), 2};
  }

  template <class Real>
  NodeValues<Backend, Real> make_vector() const {
    return {link_.backend(), network.halo, aggregates_.count};
  }

  /// As a solid's sweep does on its cells.
  template <class Op>
  void conduct(float* field, const Op& op, typename Op::Totals* totals = nullptr) const {
    network.halo.exchange(link_, field);
    const OnGraph<Op> on_graph{network.view(), sinks.data(), field, op};
    if constexpr (Op::Totals::size == 0) {
      for_each(link_.backend(), network.halo.size, on_graph);
    } else {
      for_each(link_.backend(), network.halo.size, on_graph, totals);
    }
  }

  template <class Real>
  void sum_members(const Real* finer, Real* sums, const float* divisors = nullptr) const {
    for_each(link_.backend(), aggregates_.count,
             Restrict<Real>{aggregates_.starts.data(), aggregates_.members.data(), finer, sums, divisors});
    handover_.collect(link_, sums, sums);
  }

  template <class Real>
  void give_members(Real* values, Real* finer, Real kept) const {
    handover_.distribute(link_, values);
    for_each(link_.backend(), finer_nodes_, Prolong<Real>{aggregates_.parents.data(), values, finer, kept});
  }

  void take_sinks(const float* finer) const {
    sum_members(finer, sinks.data());
    conduct(sinks.data(), KeepDiagonal{{sinks.data(), diagonal_.data()}});
    // Members are summed, and so divided, where they are.
    handover_.distribute(link_, diagonal_.data());
  }

  void take_defect(const float* finer) const { sum_members(finer, rhs.data(), diagonal_.data()); }

  CoarseNetwork<Backend> network;
  Vector rhs;
  Vector solution;
  Vector work;
  Vector sinks;
  /// Whether it is solved by two steps of conjugate gradients, each with a cycle, and not by one cycle.
  bool is_accelerated;
  Vector first_proposal;
  Buffer<Backend, Search> steps;

 private:
  Link<Backend>& link_;
  Index finer_nodes_;
  Aggregates<Backend> aggregates_;
  Handover handover_;
  Vector diagonal_;
};

}  // namespace halocline
