#pragma once

#include <span>

#include "base/thread_pool.hpp"
#include "gpucrypt/bytes.hpp"
#include "kernels/cuda/checksum.hpp"

namespace gpucrypt::cuda {

/// What checksum_kernel() computes for one chunk of `memory`, which is secret and aligned to 16 bytes.
u64 chunk_checksum(ByteView memory, std::size_t chunk);
/// Whether the first chunks have these checksums. Only the answer is public.
bool has_checksums(ByteView memory, std::span<const u64> sums, ThreadPool& pool);

}  // namespace gpucrypt::cuda
