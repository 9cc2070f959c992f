// An item's record, and a block's shared memory.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/cuda/records.hpp"

namespace gpucrypt::cuda {

template <class Byte>
__device__ __forceinline__ Byte* record(const Records<Byte>& records, int item) {
  return records.first + static_cast<std::size_t>(item) * records.stride;
}

/// Shared memory outlives a block, so each kernel ends with this. `bytes` is a multiple of 4.
__device__ __forceinline__ void wipe_shared(void* memory, int bytes) {
  __syncthreads();
#pragma unroll 1
  for (int i = threadIdx.x; i < bytes / 4; i += blockDim.x) static_cast<volatile std::uint32_t*>(memory)[i] = 0;
}

}  // namespace gpucrypt::cuda
