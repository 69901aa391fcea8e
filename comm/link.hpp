// How a back end's memory reaches other ranks: MPI for the Cpu, NCCL for the Gpu.
//
// A Link's `start` calls follow the work queued before them and run beside the work queued after. `finish` puts all
// that was started ahead of what is queued next. Messages between two ranks match in the order given.
#pragma once

#include <span>
#include <vector>

#include "kernels/portable.hpp"

namespace halocline {

struct Message {
  std::span<double> values;
  int peer;
};

struct Exchange {
  std::vector<Message> sends;
  std::vector<Message> receives;
};

template <class Backend>
class Link;

/// Views structures of doubles as what a Link carries.
template <class T>
std::span<double> as_doubles(std::span<T> values) {
  static_assert(sizeof(T) % sizeof(double) == 0);
  return {reinterpret_cast<double*>(values.data()), values.size_bytes() / sizeof(double)};
}

/// Part r of `outgoing` goes to rank r, and part r of `incoming` comes from it.
inline Exchange all_to_all(std::span<double> outgoing, std::span<double> incoming, int ranks) {
  const std::size_t part = outgoing.size() / ranks;
  Exchange exchange;
  for (int rank = 0; rank < ranks; ++rank) {
    exchange.sends.push_back({outgoing.subspan(rank * part, part), rank});
    exchange.receives.push_back({incoming.subspan(rank * part, part), rank});
  }
  return exchange;
}

}  // namespace halocline
