// The steps of the KEM for a block that holds one item. Each thread has its Coefficients of a polynomial, with zeros
// from coefficient n on. All threads make each call together, and no branch or address depends on a coefficient or a
// byte. src/primitives/ntru/plain_kem.cpp has the same steps plainly.
#pragma once

#include <cstdint>

#include "kernels/common/ntru/trits.hpp"
#include "kernels/cuda/ntru/kernels.hpp"
#include "kernels/cuda/ntru/product.cuh"

namespace gpucrypt::cuda::ntru {

inline constexpr ProductShape kLargestKemShape = product_shape(kHps4096821.n);
inline constexpr int kKemBlockWarps = (kLargestKemShape.threads + kWarpSize - 1) / kWarpSize;

struct KemShared {
  uint4 g[kLargestKemShape.h_bytes / 16];
  uint4 r[kLargestKemShape.r_bytes / 16];
  std::int32_t sort_keys[kLargestKemShape.n];
  std::uint32_t warp_sums[kKemBlockWarps];
};

class KemBlock {
 public:
  __device__ KemBlock(const KemArguments& job, KemShared& shared) : set_(job.set), shape_(job.shape), shared_(shared) {}

  /// The polynomial whose coefficient i, for i < size, is `make(i, d)`, where d is its place in the thread.
  template <class Make>
  __device__ __forceinline__ Coefficients polynomial(int size, const Make& make) const {
    return make_coefficients([&](int d) { return first() + d < size ? make(first() + d, d) : 0U; });
  }
  template <class Make>
  __device__ __forceinline__ Coefficients polynomial(const Make& make) const {
    return polynomial(set_.n, make);
  }

  struct Sums {
    std::uint32_t before;  ///< of the threads before this one
    std::uint32_t all;
  };

  __device__ __forceinline__ Sums sums(const Coefficients& a) {
    std::uint32_t own = 0;
#pragma unroll
    for (const std::uint32_t coefficient : a.of) own += coefficient;
    const int lane = threadIdx.x % kWarpSize;
    const int warp = threadIdx.x / kWarpSize;
    std::uint32_t running = own;
#pragma unroll
    for (int distance = 1; distance < kWarpSize; distance *= 2) {
      const std::uint32_t earlier = __shfl_up_sync(~0U, running, distance);
      running += lane >= distance ? earlier : 0;
    }
    __syncthreads();
    if (lane == kWarpSize - 1) shared_.warp_sums[warp] = running;
    __syncthreads();
    Sums result{running - own, 0};
#pragma unroll 1
    for (int other = 0; other < blockDim.x / kWarpSize; ++other) {
      result.all += shared_.warp_sums[other];
      result.before += other < warp ? shared_.warp_sums[other] : 0;
    }
    return result;
  }

  __device__ __forceinline__ std::uint32_t last_coefficient(const Coefficients& a) {
    return sums(polynomial([&](int i, int d) { return i == set_.n - 1 ? a.of[d] : 0; })).all;
  }

  /// Sets the factor that times() multiplies by.
  __device__ __forceinline__ void set_factor(const Coefficients& h) {
    __syncthreads();
#pragma unroll
    for (int d = 0; d < kCoefficientsPerThread; ++d) {
      if (first() + d < set_.n) stage_h(shared_.g, shape_, first() + d, h.of[d]);
    }
  }

  /// The low bytes of `small`, which are signed, times the factor.
  __device__ __forceinline__ Coefficients times(const Coefficients& small) {
    stage_bytes(small);
    const Coefficients product = multiply_staged(shared_.r, shared_.g, shape_, min(threadIdx.x, shape_.threads - 1));
    return polynomial([&](int, int d) { return product.of[d] & 0xffff; });
  }

  __device__ __forceinline__ Coefficients to_signed(const Coefficients& a) const {
    return make_coefficients([&](int d) { return trits::to_signed(a.of[d]); });
  }

  __device__ __forceinline__ Coefficients unpack_mod_q(const std::uint8_t* bytes) const {
    return polynomial(set_.n - 1, [&](int i, int) { return field<3>(bytes, i, set_.log_q); });
  }

  __device__ __forceinline__ Coefficients unpack_sum_zero(const std::uint8_t* bytes) {
    const Coefficients a = unpack_mod_q(bytes);
    const std::uint32_t sum = sums(a).all;
    return polynomial([&](int i, int d) { return i == set_.n - 1 ? 0 - sum : a.of[d]; });
  }

  /// Eight coefficients fill log_q whole bytes, so no two threads share one.
  __device__ __forceinline__ void pack_mod_q(std::uint8_t* bytes, const Coefficients& a) const {
    const Coefficients reduced = polynomial(set_.n - 1, [&](int, int d) { return a.of[d] & ((1U << set_.log_q) - 1); });
    int next = threadIdx.x * set_.log_q;
    std::uint32_t pending = 0;
    int pending_bits = 0;
#pragma unroll
    for (const std::uint32_t coefficient : reduced.of) {
      pending |= coefficient << pending_bits;
#pragma unroll 1
      for (pending_bits += set_.log_q; pending_bits >= 8; pending_bits -= 8, pending >>= 8, ++next) {
        if (next < set_.packed_bytes) bytes[next] = pending;
      }
    }
  }

  __device__ __forceinline__ Coefficients unpack_trits(const std::uint8_t* bytes) const {
    return polynomial(set_.n - 1, [&](int i, int) {
      std::uint32_t rest = bytes[i / 5];
#pragma unroll
      for (int digit = 0; digit < 4; ++digit) rest = digit < i % 5 ? trits::third(rest) : rest;
      return trits::mod3(rest);
    });
  }

  /// The last coefficient is 0, unless the item is to be rejected anyway.
  __device__ __forceinline__ void pack_trits(std::uint8_t* bytes, const Coefficients& a) {
    stage_bytes(a);
#pragma unroll 1
    for (int i = threadIdx.x; i < set_.trit_bytes; i += blockDim.x) {
      const std::uint8_t* five = reinterpret_cast<const std::uint8_t*>(shared_.r) + 5 * i;
      bytes[i] = five[0] + 3 * five[1] + 9 * five[2] + 27 * five[3] + 81 * five[4];
    }
  }

  __device__ __forceinline__ Coefficients sample_uniform(const std::uint8_t* random) const {
    return polynomial(set_.n - 1, [&](int i, int) { return trits::mod3<std::uint32_t>(random[i]); });
  }

  __device__ __forceinline__ Coefficients sample_fixed_weight(const std::uint8_t* random) {
    const int size = set_.n - 1;
    std::int32_t* keys = shared_.sort_keys;
#pragma unroll 1
    for (int i = threadIdx.x; i < size; i += blockDim.x) {
      keys[i] = field<5>(random, i, kSortKeyBits) << 2 | trits::unsorted(i, set_.weight / 2, set_.weight / 2);
    }
    // A bitonic sort in which every pair ascends, so that pairs beyond the end can be left out.
    for (int half = 1; half < size; half *= 2) {
      for (int step = half; step > 0; step /= 2) {
        __syncthreads();
        const int partner_bits = step == half ? 2 * half - 1 : step;
#pragma unroll 1
        for (int k = threadIdx.x, low; (low = k + (k & -step)) < size; k += blockDim.x) {
          const int high = low ^ partner_bits;
          if (high >= size) continue;
          const std::int32_t a = keys[low];
          const std::int32_t b = keys[high];
          keys[low] = min(a, b);
          keys[high] = max(a, b);
        }
      }
    }
    __syncthreads();
    return polynomial(size, [&](int i, int) { return keys[i] & 3U; });
  }

  __device__ __forceinline__ Coefficients lift(const Coefficients& m) {
    if (set_.weight != 0) return to_signed(m);
    const Sums of_m = sums(m);
    const std::uint32_t offset = trits::mod3(of_m.all * (2 * set_.n % 3));
    std::uint32_t prefix = of_m.before + first() * offset;
    return polynomial([&](int, int d) {
      const std::uint32_t before = trits::to_signed(trits::mod3(prefix));
      prefix += m.of[d] + offset;
      return trits::to_signed(trits::mod3(prefix)) - before;
    });
  }

 private:
  __device__ __forceinline__ static int first() { return kCoefficientsPerThread * threadIdx.x; }

  // Field `index` of a little-endian string of fields that are `width` bits wide, and that lie in at most kBytes bytes.
  template <int kBytes>
  __device__ __forceinline__ static std::uint32_t field(const std::uint8_t* bytes, int index, int width) {
    const unsigned first_bit = index * width;
    std::uint64_t window = 0;
#pragma unroll
    for (int i = 0; i < kBytes; ++i) {
      if (8 * i < first_bit % 8 + width) window |= std::uint64_t{bytes[first_bit / 8 + i]} << 8 * i;
    }
    return static_cast<std::uint32_t>(window >> first_bit % 8) & ((1U << width) - 1);
  }

  // A block has at least r_bytes / 8 threads in all four sets.
  __device__ __forceinline__ void stage_bytes(const Coefficients& a) {
    const auto quad = [&](int d) {
      return (a.of[d] & 255) | (a.of[d + 1] & 255) << 8 | (a.of[d + 2] & 255) << 16 | a.of[d + 3] << 24;
    };
    __syncthreads();
    if (first() < shape_.r_bytes) reinterpret_cast<uint2*>(shared_.r)[threadIdx.x] = {quad(0), quad(4)};
    __syncthreads();
  }

  const KemSet& set_;
  const ProductShape& shape_;
  KemShared& shared_;
};

}  // namespace gpucrypt::cuda::ntru
