#pragma once

#include "comm/link.hpp"
#include "kernels/buffer.hpp"
#include "kernels/tally.hpp"

namespace halocline {

/// A tally over all ranks, in the back end's memory.
/// It is a gather and a sum in rank order, because the order of an all-reduce varies with where the ranks run.
template <class Backend, class Totals>
class Reduction {
 public:
  explicit Reduction(Link<Backend>& link)
      : link_(link), mine_(link.backend(), 1), all_(link.backend(), is_alone() ? 0 : link.world().size()) {}

  /// Where this rank's sweeps add.
  Totals* mine() const { return mine_.data(); }

  void start() {
    if (!is_alone()) link_.start_gather(as_words(mine_.span()), as_words(all_.span()).data());
  }

  /// For a kernel to take.
  GatheredTally<Totals> finish() {
    link_.finish(waiting_for_sums);
    return {mine(), is_alone() ? mine() : all_.data(), link_.world().size()};
  }

  /// Starts, finishes and takes the total on the host.
  Totals total() {
    start();
    const GatheredTally<Totals> gathered = finish();
    const std::vector<Totals> all = download(link_.backend(), gathered.all, gathered.ranks);
    Totals cleared;
    const Totals sum = GatheredTally<Totals>{&cleared, all.data(), gathered.ranks}.take();
    upload(link_.backend(), mine(), cleared);
    return sum;
  }

 private:
  bool is_alone() const { return link_.world().size() == 1; }

  Link<Backend>& link_;
  Buffer<Backend, Totals> mine_;
  Buffer<Backend, Totals> all_;
};

}  // namespace halocline
