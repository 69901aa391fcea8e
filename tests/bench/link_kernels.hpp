// What a ModelledLink queues on its stream beside NCCL.
#pragma once

#include <cuda_runtime_api.h>

#include <span>

#include "comm/link.hpp"

namespace halocline {

/// Notes the time, in the GPU's memory.
void stamp(cudaStream_t stream, std::uint64_t* nanoseconds);
/// Keeps the stream busy until that long after the stamp.
void hold(cudaStream_t stream, const std::uint64_t* stamp, double seconds);
/// Fills the values with copies of the first `period`.
void repeat(cudaStream_t stream, std::span<Word> values, std::size_t period);

}  // namespace halocline
