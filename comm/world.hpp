// The ranks of a job, and what they settle on the host. Every call here is collective.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "comm/errors.hpp"

namespace halocline {

/// Throws unless `status` is MPI_SUCCESS. `action` says what was tried.
void check_mpi(int status, const char* action);

std::string host_name();

/// MPI, from start to end.
class MpiSession {
 public:
  MpiSession();
  MpiSession(const MpiSession&) = delete;
  MpiSession& operator=(const MpiSession&) = delete;
  ~MpiSession();

  /// Whether several threads may call MPI at once.
  static bool is_threaded();
};

class World {
 public:
  explicit World(MPI_Comm communicator = MPI_COMM_WORLD);
  /// A lone process that takes itself for one rank of many, to time that rank's share. The others add nothing.
  static World posing_as(int rank, int size);

  MPI_Comm communicator() const { return communicator_; }
  int rank() const { return rank_; }
  int size() const { return size_; }
  bool is_root() const { return rank_ == 0; }

  /// The ranks that share this one's memory, in order.
  std::vector<int> node_ranks() const;

  void barrier() const;
  /// Replaces each value with its largest on any rank.
  void max(std::span<double> values) const;
  double max(double value) const;
  /// Replaces each value with its sum in rank order.
  void sum(std::span<double> values) const;
  /// The same in an order of MPI's choice, which needs no room for every rank's values.
  void sum_in_any_order(std::span<double> values) const;
  /// Modulo 2^64.
  std::uint64_t sum(std::uint64_t value) const;
  bool any(bool value) const { return max(value ? 1 : 0) > 0; }
  /// Every rank's text, by rank.
  std::vector<std::string> gather(const std::string& text) const;
  std::vector<std::int64_t> gather(std::int64_t value) const;
  /// Replaces `values`, a string or a vector of plain values, with the root's.
  template <class Container>
  void broadcast(Container& values) const {
    std::size_t size = values.size();
    broadcast_bytes(&size, sizeof size);
    values.resize(size);
    broadcast_bytes(values.data(), size * sizeof(typename Container::value_type));
  }

  /// Runs `work`, which does not communicate. If it throws a Fault on any rank, all throw the first such rank's.
  template <class Fault = BadInput>
  void agree(const std::function<void()>& work) const {
    std::string fault;
    try {
      work();
    } catch (const Fault& error) {
      fault = error.what();
    }
    for (const std::string& message : gather(fault)) {
      if (!message.empty()) throw Fault(message);
    }
  }
  /// The same, where the root alone has work to do.
  void on_root(const std::function<void()>& work) const;

 private:
  void broadcast_bytes(void* data, std::size_t bytes) const;

  MPI_Comm communicator_;
  int rank_ = 0;
  int size_ = 1;
};

/// The same ranks on a communicator of their own, for another thread.
class SecondWorld : public World {
 public:
  explicit SecondWorld(const World& world);
  SecondWorld(const SecondWorld&) = delete;
  SecondWorld& operator=(const SecondWorld&) = delete;
  ~SecondWorld();
};

}  // namespace halocline
