// A thread's place in its warp and launch, and the way to its task.
#pragma once

#include "kernels/cuda/thread/limb.cuh"

namespace gpucrypt::cuda {

inline constexpr u32 kWholeWarp = ~0U;

DEVICE int lane() { return threadIdx.x % kWarpSize; }
DEVICE int warp_in_block() { return threadIdx.x / kWarpSize; }
DEVICE int thread_in_grid() { return blockIdx.x * blockDim.x + threadIdx.x; }

// The compiler cannot hoist what depends on these two out of a loop, or keep it in a register.
DEVICE u32 thread_in_grid_now() {
  u32 thread;
  asm volatile("mov.u32 %0,%%tid.x;" : "=r"(thread));
  return blockIdx.x * blockDim.x + thread;
}
DEVICE u32 block_now() {
  u32 block;
  asm volatile("mov.u32 %0,%%ctaid.x;" : "=r"(block));
  return block;
}

DEVICE Chunk* shared_memory() {
  extern __shared__ Chunk shared[];
  return shared;
}

/// Reads what may steer a branch or form an address. scripts/sass-report takes every other load for a secret.
template <class T>
DEVICE T load_public(const T* address) {
  static_assert(sizeof(T) == alignof(T) && (sizeof(T) == 8 || sizeof(T) == 16));
  T value;
  if constexpr (sizeof(T) == 8) {
    const uint2 bits = __ldg(reinterpret_cast<const uint2*>(address));
    memcpy(&value, &bits, sizeof value);
  } else {
    const uint4 bits = __ldg(reinterpret_cast<const uint4*>(address));
    memcpy(&value, &bits, sizeof value);
  }
  return value;
}

template <class T = u32>
DEVICE const T* at_address(u64 address) {
  return static_cast<const T*>(__cvta_global_to_generic(address));
}

/// Neighbouring lanes that share an item: a power of two of them.
class WarpTeam {
 public:
  DEVICE explicit WarpTeam(int size)
      : size_(size), rank_(lane() & (size - 1)), first_(lane() - rank_), members_(kWholeWarp >> (kWarpSize - size)) {}

  DEVICE int size() const { return size_; }
  DEVICE int rank() const { return rank_; }

  /// The value of the member whose rank is `owner` mod size().
  DEVICE u32 broadcast(u32 value, int owner) const { return __shfl_sync(kWholeWarp, value, owner, size_); }
  /// A bit for each member.
  DEVICE u32 ballot(bool condition) const { return __ballot_sync(kWholeWarp, condition) >> first_ & members_; }
  DEVICE static bool any_in_warp(bool condition) { return __any_sync(kWholeWarp, condition); }

 private:
  int size_;
  int rank_;
  int first_;
  u32 members_;
};

/// Which of `count` items a thread works on. Warp operations need all 32 lanes, so those past the end of the last warp
/// repeat the last item, and store nothing.
struct Assignment {
  DEVICE Assignment(int thread, int team_size, int count) {
    const int shift = __ffs(team_size) - 1;
    warp_is_idle = (thread & -kWarpSize) >> shift >= count;
    stores = thread >> shift < count;
    item = stores ? thread >> shift : count - 1;
  }

  bool warp_is_idle;
  bool stores;
  std::size_t item;
};

}  // namespace gpucrypt::cuda
