// How a back end's memory reaches other ranks: MPI for the Cpu, NCCL for the Gpu.
//
// A Link's `start` calls follow the work queued before them and run beside the work queued after. `finish` puts all
// that was started ahead of what is queued next. Messages between two ranks match in the order given.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "kernels/portable.hpp"

namespace halocline {

/// What a Link carries: every value that travels is made of these.
using Word = std::uint32_t;

struct Message {
  std::span<Word> values;
  int peer;
};

struct Exchange {
  std::vector<Message> sends;
  std::vector<Message> receives;
};

template <class Backend>
class Link;

// The phases in which a profile counts the time that `finish` takes.
inline constexpr const char* waiting_for_halos = "waiting for halos";
inline constexpr const char* waiting_for_interface_rows = "waiting for interface rows";
inline constexpr const char* waiting_for_sums = "waiting for sums";

template <class T>
std::span<Word> as_words(std::span<T> values) {
  static_assert(sizeof(T) % sizeof(Word) == 0);
  return {reinterpret_cast<Word*>(values.data()), values.size_bytes() / sizeof(Word)};
}

/// Unless there is no peer, or nothing to carry.
template <class T>
void add_message(std::vector<Message>& list, std::optional<int> peer, T* first, Index count) {
  if (peer && count > 0) list.push_back({as_words(std::span(first, count)), *peer});
}

/// Part r of `outgoing` goes to rank r, and part r of `incoming` comes from it.
inline Exchange all_to_all(std::span<Word> outgoing, std::span<Word> incoming, int ranks) {
  const std::size_t part = outgoing.size() / ranks;
  Exchange exchange;
  for (int rank = 0; rank < ranks; ++rank) {
    exchange.sends.push_back({outgoing.subspan(rank * part, part), rank});
    exchange.receives.push_back({incoming.subspan(rank * part, part), rank});
  }
  return exchange;
}

}  // namespace halocline
