// The kernels that run Keccak, with a state in the registers of each thread.
#include <cstdint>

#include "kernels/common/keccak.hpp"
#include "kernels/cuda/memory.cuh"
#include "kernels/cuda/mlkem/kernels.hpp"

namespace gpucrypt::cuda::mlkem {

constexpr int kSeedWords = kSeedBytes / 8;

// One loop absorbs and squeezes, so that the permutation is compiled once.
__global__ void __launch_bounds__(kHashBlockThreads) mlkem_hash(HashArguments job) {
  constexpr int kWidestRate = keccak::kShake256.rate_words;
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  const int item = thread / job.digests;
  const int which = thread % job.digests;
  if (item >= job.items) return;
  const auto* head = reinterpret_cast<const std::uint64_t*>(record(job.head, item));
  const auto* tail = reinterpret_cast<const std::uint64_t*>(record(job.tail, item));
  auto* digest = reinterpret_cast<std::uint64_t*>(record(job.digest, item) + which * job.digest_bytes);
  const int rate = job.sponge.rate_words;
  const std::uint64_t last =
      job.first_nonce < 0 ? job.sponge.suffix : job.sponge.suffix << 8 | (job.first_nonce + which);

  std::uint64_t state[keccak::kStateWords] = {};
#pragma unroll
  for (int i = 0; i < kSeedWords; ++i) state[i] = head[i];
  // Word i of this block is word first + i of the tail.
  int first = -kSeedWords;
  const int end = job.tail_bytes >> 3;
  for (int unwritten = job.digest_bytes >> 3; unwritten > 0;) {
#pragma unroll
    for (int i = 0; i < kWidestRate; ++i) {
      if (i < rate && first + i >= 0 && first + i < end) state[i] ^= tail[first + i];
      if (i < rate && first + i == end) state[i] ^= last;
      if (i + 1 == rate && first <= end && first + i >= end) state[i] ^= keccak::kLastBit;
    }
    keccak::permute(state);
    first += rate;
    if (first <= end) continue;
#pragma unroll
    for (int i = 0; i < kWidestRate; ++i) {
      if (i < rate && i < unwritten) digest[i] = state[i];
    }
    digest += rate;
    unwritten -= rate;
  }
}

// Threads fill their entries at their own pace, in shared memory, and then the warp writes out one after another.
__global__ void __launch_bounds__(kWarpSize) mlkem_matrix(MatrixArguments job) {
  constexpr int kRate = keccak::kShake128.rate_words;
  constexpr int kPairs = kN / 2;
  __shared__ std::uint32_t entries[kWarpSize][kPairs + 1];  // the odd length spreads them over the banks
  const unsigned first = blockIdx.x * kWarpSize;
  const unsigned count = min(job.matrices * job.k * job.k - first, kWarpSize);
  if (threadIdx.x < count) {
    const unsigned rows_before = (first + threadIdx.x) / job.k;
    const unsigned column = (first + threadIdx.x) % job.k;
    const auto* rho = reinterpret_cast<const std::uint64_t*>(record(job.rho, rows_before / job.k));
    std::uint64_t state[keccak::kStateWords] = {};
#pragma unroll
    for (int i = 0; i < kSeedWords; ++i) state[i] = rho[i];
    state[kSeedWords] = column | rows_before % job.k << 8 | keccak::kShake128.suffix << 16;
    state[kRate - 1] = keccak::kLastBit;

    // Each candidate is written after those that were good. A full entry takes them in its padding.
    auto* entry = reinterpret_cast<std::uint16_t*>(entries[threadIdx.x]);
    for (int found = 0; found < kN;) {
      keccak::permute(state);
#pragma unroll
      for (int bit = 0; bit < 64 * kRate; bit += 12) {
        std::uint64_t window = state[bit / 64] >> bit % 64;
        if (bit % 64 > 64 - 12) window |= state[bit / 64 + 1] << (64 - bit % 64);
        const auto candidate = static_cast<std::uint32_t>(window) & 0xfff;
        entry[found] = candidate;
        found = min(found + (candidate < kQ ? 1 : 0), kN);
      }
    }
  }
  __syncthreads();
  auto* out = reinterpret_cast<std::uint32_t*>(job.entries) + static_cast<std::size_t>(first) * kPairs;
  for (unsigned entry = 0; entry < count; ++entry, out += kPairs) {
#pragma unroll
    for (int pair = 0; pair < kPairs; pair += kWarpSize) out[pair + threadIdx.x] = entries[entry][pair + threadIdx.x];
  }
}

Kernel<HashArguments> hash_kernel() { return make_kernel(mlkem_hash, "ML-KEM hashing"); }
Kernel<MatrixArguments> matrix_kernel() { return make_kernel(mlkem_matrix, "ML-KEM matrix sampling"); }

}  // namespace gpucrypt::cuda::mlkem
