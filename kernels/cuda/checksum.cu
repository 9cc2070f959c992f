#include "kernels/cuda/checksum.hpp"
#include "kernels/cuda/warp/team.cuh"

namespace gpucrypt::cuda {

constexpr std::size_t kQuadsInAChunk = kChunkBytes / sizeof(uint4);

__global__ void checksum_chunks(const ChecksumArguments batch) {
  const std::size_t chunk = thread_in_grid() / kWarpSize;
  const std::size_t first = chunk * kChunkBytes;
  if (first >= batch.bytes) return;
  const auto quads = static_cast<u32>(min(batch.bytes - first, std::size_t{kChunkBytes}) / sizeof(uint4));
  const uint4* words = static_cast<const uint4*>(batch.memory) + chunk * kQuadsInAChunk;

  u64 sum = 0;
  ROLLED for (u32 i = lane(); i < quads; i += kWarpSize) {
    u32 four[4];
    unpack(four, words[i]);
    UNROLL for (u32 k = 0; k < 4; ++k) sum += u64{four[k]} * chunk_weight(4 * i + k);
  }
  UNROLL for (int distance = kWarpSize / 2; distance > 0; distance /= 2) {
    sum += __shfl_xor_sync(kWholeWarp, sum, distance);
  }
  if (lane() == 0) batch.sums[chunk] = sum + kChunkSeed * (chunk + 1);
}

Kernel<ChecksumArguments> checksum_kernel() { return make_kernel(checksum_chunks, "checksum_chunks"); }

}  // namespace gpucrypt::cuda
