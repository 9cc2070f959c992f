#include "backend/cuda/checksum.hpp"

#include <endian.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>

#include "primitives/modexp/operations.hpp"

namespace gpucrypt::cuda {
namespace {

// With the powers at hand no multiplication waits for another.
constexpr auto kPowers = [] {
  std::array<u64, kLargestCudaBits / 32> powers{};
  u64 power = 1;
  for (u64& entry : powers) entry = power *= kChecksumBase;
  return powers;
}();

constexpr auto kWeights = [] {
  std::array<u32, kChunkBytes / sizeof(u32)> weights{};
  for (u32 word = 0; word < weights.size(); ++word) weights[word] = chunk_weight(word);
  return weights;
}();

}  // namespace

u64 checksum(ByteView big_endian) {
  u64 sum = kChecksumBase;
  const u64* power = kPowers.data();
  std::size_t left = big_endian.size();
  for (; left >= sizeof(u64); power += 2) {
    left -= sizeof(u64);
    u64 two_limbs = 0;
    std::memcpy(&two_limbs, big_endian.data() + left, sizeof two_limbs);
    two_limbs = be64toh(two_limbs);
    sum += static_cast<u32>(two_limbs) * power[0] + (two_limbs >> 32) * power[1];
  }
  for (std::size_t byte = 0; byte < left; ++byte) {
    sum += (u64{big_endian[left - 1 - byte]} << byte % 4 * 8) * power[byte / 4];
  }
  return sum;
}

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
