// The checksums that tie a piece's memory on the device to its copy on the host. Plain C++17.
//
// Memory is cut into chunks. The checksum of chunk c is kChunkSeed * (c + 1) plus the sum of word[i] * chunk_weight(i)
// over its 32-bit words, mod 2^64. Weights are odd and all differ, so any change within one word shows, and so do any
// two flipped bits. The seed makes a copy that never arrived show too. It guards against faults, not an adversary.
#pragma once

#include <cstddef>

#include "kernels/cuda/modular.hpp"

namespace gpucrypt::cuda {

inline constexpr std::size_t kChunkBytes = 4096;
inline constexpr u64 kChunkSeed = kChecksumBase;

GPUCRYPT_HOST_DEVICE constexpr u32 chunk_weight(u32 word) {
  return (2 * word + 1) * 0x9e3779b9U;  // 2^32 / the golden ratio
}

struct ChecksumArguments {
  const void* memory;  ///< secret
  std::size_t bytes;   ///< a multiple of 16
  u64* sums;           ///< one for each chunk
};

/// One warp a chunk. No branch or address depends on the memory's content.
Kernel<ChecksumArguments> checksum_kernel();

}  // namespace gpucrypt::cuda
