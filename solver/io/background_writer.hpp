#pragma once

#include <atomic>
#include <thread>

#include "comm/world.hpp"
#include "solver/grid/state.hpp"

namespace halocline {

/// Writes files on another thread while the run goes on, one at a time and in order. While it has any, no other
/// thread may call HDF5. An exception in a write is left uncaught, and so ends the job.
class BackgroundWriter {
 public:
  /// It must communicate through the World that it is given.
  using Write = std::function<void(const World&, const std::vector<Field>&)>;

  /// Only a file as large as a checkpoint says how long the next checkpoint will take.
  enum class Size { any, of_checkpoint };

  /// What a field takes of the buffer.
  static std::size_t room_for(std::size_t bytes) { return round_up(bytes, 64); }

  BackgroundWriter(const World& world, std::span<std::byte> buffer) : world_(world), buffer_(buffer) {}

  /// Returns once the fields are copied to the buffer, which may have to be emptied first. Fields that it cannot
  /// hold are written before this returns. Collective.
  void submit(std::vector<Field> fields, Write write, Size size = Size::any);
  void wait();

  int pending() const { return pending_; }
  /// Spent on the writes that are done.
  double seconds() const { return seconds_; }
  /// Of the size of a checkpoint; 0 until there has been one.
  double longest_seconds() const { return longest_seconds_; }

 private:
  void run(const Write& write, const std::vector<Field>& fields, Size size);

  SecondWorld world_;
  std::span<std::byte> buffer_;
  std::size_t used_ = 0;
  std::atomic<int> pending_ = 0;
  std::atomic<double> seconds_ = 0;
  std::atomic<double> longest_seconds_ = 0;
  std::jthread last_;  // which begins by joining the one before
};

}  // namespace halocline
