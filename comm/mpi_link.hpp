#pragma once

#include "comm/link.hpp"
#include "comm/world.hpp"

namespace halocline {

template <>
class Link<Cpu> {
 public:
  Link(Cpu& cpu, const World& world) : cpu_(cpu), world_(world) {}

  Cpu& backend() const { return cpu_; }
  const World& world() const { return world_; }

  void start(const Exchange& exchange);
  /// `all` gets every rank's `mine`, by rank.
  void start_gather(std::span<const Word> mine, Word* all);
  void finish(const char* phase = waiting_for_halos);

 private:
  Cpu& cpu_;
  World world_;
  std::vector<MPI_Request> requests_;
};

}  // namespace halocline
