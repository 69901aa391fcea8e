#pragma once

#include <nccl.h>

#include <thread>

#include "comm/link.hpp"
#include "comm/world.hpp"
#include "kernels/gpu/gpu.hpp"

namespace halocline {

/// Sends straight from device memory, on a stream of its own that outranks the kernels'.
/// Graphs that have recorded its calls must be destroyed before it is.
template <>
class Link<Gpu> {
 public:
  /// `shared_gpus` says that some ranks of the job are on one GPU.
  Link(Gpu& gpu, const World& world, bool shared_gpus);
  /// Only the scaling benchmark derives from it, to model a network.
  virtual ~Link() = default;

  Gpu& backend() const { return gpu_; }
  const World& world() const { return world_; }

  virtual void start(const Exchange& exchange);
  /// `all` gets every rank's `mine`, by rank.
  virtual void start_gather(std::span<const Word> mine, Word* all);
  void finish(const char* phase = waiting_for_halos);

 protected:
  void follow_kernels();
  cudaStream_t stream() const { return stream_.get(); }

 private:
  void order(cudaStream_t first, cudaStream_t then);

  Gpu& gpu_;
  World world_;
  Stream stream_;
  Event event_;
  Handle<ncclComm_t, ncclCommDestroy> communicator_;  // none for a lone rank
  std::jthread error_poller_;
  bool in_flight_ = false;
};

}  // namespace halocline
