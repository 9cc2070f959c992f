#include "backend/cuda/checksum.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>

#include "base/secret.hpp"

namespace gpucrypt::cuda {
namespace {

constexpr auto kWeights = [] {
  std::array<u32, kChunkBytes / sizeof(u32)> weights{};
  for (u32 word = 0; word < weights.size(); ++word) weights[word] = chunk_weight(word);
  return weights;
}();

}  // namespace

u64 chunk_checksum(ByteView memory, std::size_t chunk) {
  const ByteView rest = memory.subspan(chunk * kChunkBytes);
  const std::size_t words = std::min(rest.size(), kChunkBytes) / sizeof(u32);
  u64 sum = kChunkSeed * (chunk + 1);
  for (std::size_t i = 0; i < words; ++i) {
    u32 word = 0;
    std::memcpy(&word, rest.data() + i * sizeof word, sizeof word);
    sum += u64{word} * kWeights[i];
  }
  return sum;
}

bool has_checksums(ByteView memory, std::span<const u64> sums, ThreadPool& pool) {
  constexpr std::size_t kChunksAtATime = 64;
  std::atomic<u64> difference = 0;
  pool.for_each(sums.size(), kChunksAtATime,
                [&](std::size_t chunk) { difference |= chunk_checksum(memory, chunk) ^ sums[chunk]; });
  return declassify(mask_if_zero(difference)) != 0;
}

}  // namespace gpucrypt::cuda
