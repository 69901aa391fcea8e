#pragma once

#include "comm/link.hpp"
#include "comm/slab.hpp"
#include "kernels/buffer.hpp"
#include "kernels/loops.hpp"
#include "kernels/tridiagonal.hpp"

namespace halocline {

/// How the systems along z are cut and who joins them. It is the same on every rank.
struct Partition {
  int ranks;
  int segments;  // of each slab
  int share;     // the columns that each rank joins
  bool cyclic;

  Partition(int rows, int columns, bool periodic, int rank_count)
      : ranks(rank_count),
        segments(ceil_div(ceil_div(rows, ranks), max_segment_rows)),
        share(ceil_div(columns, ranks)),
        cyclic(periodic) {}

  /// The entries of an interface array. A lone segment has none.
  Index interface_size() const { return ranks * segments == 1 ? 0 : Index{ranks} * segments * share; }
  /// With several ranks, each array has a second one at the other end of its exchange.
  Index remote_size() const { return ranks > 1 ? interface_size() : 0; }

  template <class Value>
  Index bytes() const {
    return (interface_size() + remote_size()) * (sizeof(Segment<Value>) + sizeof(Neighbours<Value>));
  }
};

/// Solves tridiagonal systems whose rows are spread over the ranks. Only the interface rows travel.
template <class Backend, class Stored>
class PartitionedTridiagonal {
  using Value = Wide<Stored>;

 public:
  /// `rows` are those of the whole axis.
  PartitionedTridiagonal(Link<Backend>& link, const Slab& slab, const std::vector<TridiagonalRow>& rows,
                         const std::vector<double>& eigenvalues)
      : link_(link),
        partition_(std::ssize(rows), std::ssize(eigenvalues), slab.periodic, link.world().size()),
        rows_(link.backend(), std::vector(rows.begin() + slab.planes.begin, rows.begin() + slab.planes.end)),
        eigenvalues_(link.backend(), eigenvalues),
        my_segments_(link.backend(), partition_.interface_size()),
        my_neighbours_(link.backend(), partition_.interface_size()),
        share_segments_(link.backend(), partition_.remote_size()),
        share_neighbours_(link.backend(), partition_.remote_size()) {}

  void solve(void* values, Blend blend) {
    const Tridiagonals<Stored> systems{static_cast<Stored*>(values),
                                       rows_.data(),
                                       eigenvalues_.data(),
                                       blend,
                                       static_cast<int>(rows_.size()),
                                       static_cast<int>(eigenvalues_.size()),
                                       partition_.segments,
                                       partition_.share,
                                       partition_.cyclic};
    if (partition_.interface_size() == 0) return solve_segments<Stored>(link_.backend(), systems, nullptr);

    condense(link_.backend(), systems, my_segments_.data());
    if (partition_.ranks == 1) {
      join_share(my_segments_.data(), my_neighbours_.data());
    } else {
      exchange(my_segments_.span(), share_segments_.span());
      join_share(share_segments_.data(), share_neighbours_.data());
      exchange(share_neighbours_.span(), my_neighbours_.span());
    }
    solve_segments<Stored>(link_.backend(), systems, my_neighbours_.data());
  }

 private:
  void join_share(Segment<Value>* segments, Neighbours<Value>* neighbours) {
    const int count = partition_.ranks * partition_.segments;
    for_each(link_.backend(), partition_.share,
             JoinSegments<Value>{segments, neighbours, count, partition_.share, partition_.cyclic});
  }

  template <class T>
  void exchange(std::span<T> outgoing, std::span<T> incoming) {
    link_.start(all_to_all(as_words(outgoing), as_words(incoming), partition_.ranks));
    link_.finish(waiting_for_interface_rows);
  }

  Link<Backend>& link_;
  Partition partition_;
  Buffer<Backend, TridiagonalRow> rows_;
  Buffer<Backend, double> eigenvalues_;
  // This rank's segments of all columns, and all ranks' segments of this rank's share of the columns.
  Buffer<Backend, Segment<Value>> my_segments_;
  Buffer<Backend, Neighbours<Value>> my_neighbours_;
  Buffer<Backend, Segment<Value>> share_segments_;
  Buffer<Backend, Neighbours<Value>> share_neighbours_;
};

}  // namespace halocline
