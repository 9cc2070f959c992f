// A polynomial in the registers of a warp, eight signed coefficients to a thread. All of them are secret.
//
// The transform takes up to three layers within each thread, and between those regroups through shared memory.
#pragma once

#include <cstdint>

#include "kernels/cuda/mlkem/kernels.hpp"

namespace gpucrypt::cuda::mlkem {

inline constexpr int kHeld = kN / kWarpSize;

struct Polynomial {
  int of[kHeld];
};

/// The index of the thread's coefficient j, when those are kStride apart: 32, 4 or 1.
template <int kStride>
__device__ __forceinline__ int index_of(int j) {
  return threadIdx.x / kStride * kStride * kHeld + threadIdx.x % kStride + j * kStride;
}
/// The stride of a polynomial before its transform, and after.
inline constexpr int kPlain = 32;
inline constexpr int kTransformed = 1;

/// A constant in [-q/2, q/2], and round(2^16 w / q).
struct alignas(8) Factor {
  int w;
  int ratio;
};

constexpr Factor make_factor(int w) {
  const int ratio = (2 * 65536 * w + kQ) / (2 * kQ);
  return 2 * w < kQ ? Factor{w, ratio} : Factor{w - kQ, ratio - 65536};
}

/// By the number of a block of butterflies. The inverse takes each layer's roots in the opposite order.
struct Roots {
  Factor forward[kN / 2];
  Factor inverse[kN / 2];
};

constexpr Roots make_roots() {
  Roots roots{};
  for (int blocks = 1; blocks < kN / 2; blocks *= 2) {
    for (int i = blocks; i < 2 * blocks; ++i)
      roots.forward[i] = roots.inverse[3 * blocks - 1 - i] = make_factor(root_of_unity(i));
  }
  return roots;
}
// Not in constant memory, which serves a warp one address at a time.
static __device__ Roots roots = make_roots();
inline constexpr Factor kOver128 = make_factor(kInverseOf128);

/// x w in [-q, q], for |x| < 2^16 - 1: the quotient is off by 1/2 from rounding, and by under 1/2 from the ratio.
__device__ __forceinline__ int times(int x, Factor factor) {
  return x * factor.w - ((x * factor.ratio + (1 << 15)) >> 16) * kQ;
}

/// floor(x / q), for x < 4 * 10^9. The reciprocal is too large by 2,113 / q, which then adds less than 1 / q.
__device__ __forceinline__ std::uint32_t quotient(std::uint32_t x) {
  constexpr std::uint32_t kReciprocal = (std::uint64_t{1} << 43) / kQ + 1;
  return __umulhi(x, kReciprocal) >> 11;
}

/// Into [0, q), for |x| <= 2^19 q.
__device__ __forceinline__ int canonical(int x) {
  const std::uint32_t lifted = static_cast<std::uint32_t>(x) + (kQ << 19);
  return lifted - quotient(lifted) * kQ;
}

/// Coefficient j is make(j).
template <class Make>
__device__ __forceinline__ Polynomial make_polynomial(const Make& make) {
  Polynomial f;
#pragma unroll
  for (int j = 0; j < kHeld; ++j) f.of[j] = make(j);
  return f;
}

__device__ __forceinline__ Polynomial operator+(const Polynomial& f, const Polynomial& g) {
  return make_polynomial([&](int j) { return f.of[j] + g.of[j]; });
}

/// Polynomial `index` of a string with `bits` bits for each coefficient.
template <int kStride>
__device__ __forceinline__ Polynomial decode(const std::uint8_t* bytes, int index, int bits) {
  const auto* words = reinterpret_cast<const std::uint32_t*>(bytes + index * bits * kBytesPerBit);
  return make_polynomial([&](int j) {
    const int first = index_of<kStride>(j) * bits;
    return __funnelshift_r(words[first >> 5], words[(first + bits - 1) >> 5], first) & ((1 << bits) - 1);
  });
}

/// From any value that canonical() takes.
__device__ __forceinline__ Polynomial compress(const Polynomial& f, int bits) {
  return make_polynomial([&](int j) { return quotient((canonical(f.of[j]) << bits) + kQ / 2) & ((1 << bits) - 1); });
}

__device__ __forceinline__ Polynomial decompress(const Polynomial& f, int bits) {
  return make_polynomial([&](int j) { return (f.of[j] * kQ + (1 << (bits - 1))) >> bits; });
}

/// The centred binomial distribution: eta bits count up, and the next eta count down. A zero among the first takes
/// as much from eta as a one among the others.
__device__ __forceinline__ Polynomial sample_noise(const std::uint8_t* bytes, int index, int eta) {
  const Polynomial bits = decode<kPlain>(bytes, index, 2 * eta);
  return make_polynomial([&](int j) { return eta - __popc(bits.of[j] ^ ((1 << eta) - 1)); });
}

/// A warp's shared memory, and what it does with that.
class alignas(16) Warp {
 public:
  template <int kFrom, int kTo>
  __device__ __forceinline__ Polynomial regroup(const Polynomial& f) {
    // Four words of padding after every 32 keep each stride free of bank conflicts.
    const auto place = [](int index) { return index + (index >> 5) * 4; };
    __syncwarp();
#pragma unroll
    for (int j = 0; j < kHeld; ++j) passing_[place(index_of<kFrom>(0)) + place(j * kFrom)] = f.of[j];
    __syncwarp();
    return make_polynomial([&](int j) { return passing_[place(index_of<kTo>(0)) + place(j * kTo)]; });
  }

  /// From |x| <= q to |x| <= 8q.
  __device__ __forceinline__ Polynomial transform(Polynomial f) {
    forward_layer<4>(f, 1);
    forward_layer<2>(f, 1);
    forward_layer<1>(f, 1);
    f = regroup<kPlain, 4>(f);
    forward_layer<4>(f, 8 + threadIdx.x / 4);
    forward_layer<2>(f, 8 + threadIdx.x / 4);
    forward_layer<1>(f, 8 + threadIdx.x / 4);
    f = regroup<4, kTransformed>(f);
    forward_layer<2>(f, 32 + threadIdx.x);
    return f;
  }

  /// From what canonical() takes to |x| <= 8q. The division by 128 comes where the sums have grown to 16q.
  __device__ __forceinline__ Polynomial transform_back(const Polynomial& product) {
    Polynomial f = make_polynomial([&](int j) { return canonical(product.of[j]); });
    inverse_layer<2>(f, 32 + threadIdx.x);
    f = regroup<kTransformed, 4>(f);
    inverse_layer<1>(f, 8 + threadIdx.x / 4);
    inverse_layer<2>(f, 8 + threadIdx.x / 4);
    inverse_layer<4>(f, 8 + threadIdx.x / 4);
    f = regroup<4, kPlain>(make_polynomial([&](int j) { return times(f.of[j], {kOver128.w, kOver128.ratio}); }));
    inverse_layer<1>(f, 1);
    inverse_layer<2>(f, 1);
    inverse_layer<4>(f, 1);
    return f;
  }

  /// Keeps polynomial i of a transformed vector. Each pair is a polynomial mod X^2 - gamma.
  __device__ __forceinline__ void set_vector(int i, const Polynomial& f) {
#pragma unroll
    for (int pair = 0; pair < kHeld / 2; ++pair) {
      const int b1 = f.of[2 * pair + 1];
      const int b1_gamma = times(pair % 2 == 0 ? b1 : -b1, roots.forward[64 + 2 * threadIdx.x + pair / 2]);
      vector_[i][pair][threadIdx.x] = make_short4(f.of[2 * pair], b1, b1_gamma, 0);
    }
  }

  /// The sum of entry(j) times the vector's polynomial j. With entries below 4,096, it is at most 8 * 4,096 * 8q.
  template <class Entry>
  __device__ __forceinline__ Polynomial times_vector(int k, const Entry& entry) const {
    Polynomial sum{};
#pragma unroll 1
    for (int j = 0; j < k; ++j) {
      const Polynomial a = entry(j);
#pragma unroll
      for (int pair = 0; pair < kHeld / 2; ++pair) {
        const short4 b = vector_[j][pair][threadIdx.x];
        sum.of[2 * pair] += a.of[2 * pair] * b.x + a.of[2 * pair + 1] * b.z;
        sum.of[2 * pair + 1] += a.of[2 * pair] * b.y + a.of[2 * pair + 1] * b.x;
      }
    }
    return sum;
  }

  /// Encodes neighbouring coefficients of `bits` bits, and calls take(index, word) in some thread for each word.
  template <class Take>
  __device__ __forceinline__ void encode(const Polynomial& f, int bits, const Take& take) {
    std::uint8_t* next = reinterpret_cast<std::uint8_t*>(passing_) + threadIdx.x * bits;
    std::uint32_t window = 0;
    int held = 0;
    __syncwarp();
#pragma unroll
    for (const int coefficient : f.of) {
      window |= coefficient << held;
      held += bits;
      if (held >= 8) next[0] = window;
      if (held >= 16) next[1] = window >> 8;
      next += held >> 3;
      window >>= held & ~7;
      held &= 7;
    }
    __syncwarp();
#pragma unroll 1
    for (int word = threadIdx.x; word < bits * kBytesPerBit / 4; word += kWarpSize) take(word, passing_[word]);
  }

 private:
  // `group` numbers the block of butterflies that would span all of the thread's coefficients.
  template <int kHalf>
  static __device__ __forceinline__ void forward_layer(Polynomial& f, int group) {
#pragma unroll
    for (int j = 0; j < kHeld; ++j) {
      if ((j & kHalf) != 0) continue;
      const int t = times(f.of[j + kHalf], roots.forward[group * (4 / kHalf) + j / (2 * kHalf)]);
      f.of[j + kHalf] = f.of[j] - t;
      f.of[j] += t;
    }
  }

  template <int kHalf>
  static __device__ __forceinline__ void inverse_layer(Polynomial& f, int group) {
#pragma unroll
    for (int j = 0; j < kHeld; ++j) {
      if ((j & kHalf) != 0) continue;
      const int difference = f.of[j + kHalf] - f.of[j];
      f.of[j] += f.of[j + kHalf];
      f.of[j + kHalf] = times(difference, roots.inverse[group * (4 / kHalf) + j / (2 * kHalf)]);
    }
  }

  int passing_[kN + kN / 8];
  short4 vector_[kMaxK][kHeld / 2][kWarpSize];
};

}  // namespace gpucrypt::cuda::mlkem
