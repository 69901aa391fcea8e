#pragma once

#include <set>

#include "comm/nccl_link.hpp"
#include "kernels/buffer.hpp"
#include "tests/bench/link_kernels.hpp"

namespace halocline {

/// What an exchange takes of one GPU's connection, which sends and receives at once.
struct Network {
  double bytes_per_second;  // 0 for no delay at all
  double latency;
  double seconds_per_peer;

  double seconds(std::size_t bytes, std::size_t peers) const {
    return latency + static_cast<double>(peers) * seconds_per_peer + static_cast<double>(bytes) / bytes_per_second;
  }
};

/// The link of a rank in the middle of a job, on a GPU that is alone. NCCL sends every message to this rank itself,
/// and the stream is then held for as long as the network would take. The values that arrive are not a neighbour's.
class ModelledLink final : public Link<Gpu> {
 public:
  ModelledLink(Gpu& gpu, int ranks, Network network, bool overlaps)
      : Link(gpu, World::posing_as(ranks / 2, ranks), false), network_(network), overlaps_(overlaps) {}

  void start(const Exchange& exchange) override {
    std::size_t bytes = 0;
    std::set<int> peers;
    for (const auto& [values, peer] : exchange.sends) {
      if (peer == world().rank()) continue;
      bytes += values.size_bytes();
      peers.insert(peer);
    }
    if (peers.empty()) return;
    const Exchange looped{to_itself(exchange.sends), to_itself(exchange.receives)};
    carry(bytes, peers.size(), [&] {
      Link::start(looped);
      if (is_halo(peers.size())) return;
      // Its own interface rows would join each mode to another, which blows up. Zeros end the slab harmlessly.
      for (const auto& [values, peer] : looped.receives) {
        check(cudaMemsetAsync(values.data(), 0, values.size_bytes(), stream()), "clear what has arrived");
      }
    });
  }

  void start_gather(std::span<const Word> mine, Word* all) override {
    const std::size_t ranks = world().size();
    carry((ranks - 1) * mine.size_bytes(), ranks - 1, [&] {
      Link::start_gather(mine, all);
      repeat(stream(), {all, ranks * mine.size()}, mine.size());
    });
  }

 private:
  static bool is_halo(std::size_t peers) { return peers <= 2; }

  /// Messages that follow each other in memory become one: to one peer NCCL would send them in turn, not side by side.
  static std::vector<Message> to_itself(const std::vector<Message>& messages) {
    std::vector<Message> joined;
    for (const auto& [values, peer] : messages) {
      if (joined.empty() || joined.back().values.end() != values.begin()) joined.push_back({values.first(0), 0});
      std::span<Word>& last = joined.back().values;
      last = {last.data(), last.size() + values.size()};
    }
    return joined;
  }

  template <class Send>
  void carry(std::size_t bytes, std::size_t peers, Send send) {
    const bool is_delayed = network_.bytes_per_second > 0;
    follow_kernels();
    if (is_delayed) stamp(stream(), stamp_.data());
    send();
    if (is_delayed) hold(stream(), stamp_.data(), network_.seconds(bytes, peers));
    if (!overlaps_ && is_halo(peers)) finish();
  }

  Network network_;
  bool overlaps_;
  Buffer<Gpu, std::uint64_t> stamp_{backend(), 1};
};

}  // namespace halocline
