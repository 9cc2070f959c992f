// Products mod (2^16, x^n - 1) by dp2a, which adds two products of a 16-bit and an 8-bit number. Coefficients are
// secret, and every address depends on n and the thread alone.
//
// With G[k] = h[(W - 1 - k) mod n] and W = 8 * threads, coefficient i of r * h is the sum of r[j] * G[W - 1 - i + j].
// For odd i the pairs of G are aligned words. An even i uses the same words as i + 1, with r moved up by one byte.
#pragma once

#include <cstdint>

#include "kernels/cuda/memory.cuh"
#include "kernels/cuda/ntru/kernels.hpp"

namespace gpucrypt::cuda::ntru {

/// A thread's coefficients. Only their low 16 bits count.
struct Coefficients {
  std::uint32_t of[kCoefficientsPerThread];
};

/// Coefficient d is `make(d)`.
template <class Make>
__device__ __forceinline__ Coefficients make_coefficients(const Make& make) {
  Coefficients result;
#pragma unroll
  for (int d = 0; d < kCoefficientsPerThread; ++d) result.of[d] = make(d);
  return result;
}

/// Puts coefficient `index` of h wherever G has it.
__device__ __forceinline__ void stage_h(uint4* g, const ProductShape& shape, int index, std::uint32_t coefficient) {
  int k = kCoefficientsPerThread * shape.threads - 1 - index;
#pragma unroll 1
  while (k >= shape.n) k -= shape.n;
#pragma unroll 1
  for (; k < shape.h_bytes / 2; k += shape.n) reinterpret_cast<std::uint16_t*>(g)[k] = coefficient;
}

/// dp2a's bytes are signed, so a wide coefficient is low + 256 * high_byte(coefficient), with low in [-128, 128).
__device__ __forceinline__ std::uint32_t high_byte(std::uint32_t coefficient) { return (coefficient + 128) >> 8; }

/// The coefficients of r * h that belong to `thread`, one of shape.threads.
__device__ __forceinline__ Coefficients multiply_staged(const uint4* r, const uint4* g, const ProductShape& shape,
                                                        int thread) {
  int sums[kCoefficientsPerThread] = {};
  g += shape.threads - 1 - thread;
  uint4 carried = *g;
  std::uint32_t r_before = 0;
#pragma unroll 1
  for (const uint4* end = r + shape.r_bytes / 16; r != end; ++r, g += 2) {
    const uint4 middle = g[1];
    const uint4 last = g[2];
    const std::uint32_t pairs[11] = {carried.x, carried.y, carried.z, carried.w, middle.x, middle.y,
                                     middle.z,  middle.w,  last.x,    last.y,    last.z};
    const uint4 sixteen = *r;
    const std::uint32_t quads[4] = {sixteen.x, sixteen.y, sixteen.z, sixteen.w};
#pragma unroll
    for (int k = 0; k < 4; ++k) {
      const int straight = static_cast<int>(quads[k]);
      const int moved = static_cast<int>(__funnelshift_l(r_before, quads[k], 8));
      r_before = quads[k];
#pragma unroll
      for (int e = 0; e < 4; ++e) {
        const int first = static_cast<int>(pairs[2 * k + e]);
        const int second = static_cast<int>(pairs[2 * k + e + 1]);
        sums[7 - 2 * e] = __dp2a_hi(second, straight, __dp2a_lo(first, straight, sums[7 - 2 * e]));
        sums[6 - 2 * e] = __dp2a_hi(second, moved, __dp2a_lo(first, moved, sums[6 - 2 * e]));
      }
    }
    carried = last;
  }
  return make_coefficients([&](int d) { return sums[d]; });
}

}  // namespace gpucrypt::cuda::ntru
