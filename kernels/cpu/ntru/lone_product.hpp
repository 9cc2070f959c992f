// The product mod (2^16, x^n - 1) of one item, with neighbouring coefficients in the lanes. Both operands are secret.
#pragma once

#include "kernels/cpu/ntru/lanes.hpp"
#include "kernels/cpu/ntru/toeplitz.hpp"

namespace gpucrypt::ntru_lanes {
namespace {

template <class Widest>
struct LoneSchoolbook {
  static constexpr int kScale = 4;
  // The loads are unaligned, and one of 64 bytes would always take two cache lines.
  using V = Vector<std::uint16_t, smaller(sizeof(Widest), 32)>;

  // It reads up to a vector past the diagonals, and drops what comes of that.
  template <int kSize>
  [[gnu::noinline]] static void multiply(std::uint16_t* out, const std::uint16_t* diagonals, const std::uint16_t* v) {
    constexpr int kVectors = (kSize + kLanes<V> - 1) / kLanes<V>;
    V sums[kVectors] = {};
#pragma GCC unroll 2
    for (int j = 0; j < kSize; ++j) {
#pragma GCC unroll 16
      for (int i = 0; i < kVectors; ++i) sums[i] += load<V>(diagonals + kSize - 1 - j + i * kLanes<V>) * v[j];
    }
#pragma GCC unroll 16
    for (int i = 0; i < kVectors; ++i) {
      const V sum = sums[i];
      std::memcpy(out + i * kLanes<V>, &sum, 2 * smaller(kLanes<V>, kSize - i * kLanes<V>));
    }
  }
};

/// `product` may be one of the operands.
template <class V>
[[gnu::noinline]] void multiply_alone(std::uint16_t* product, const std::uint16_t* a, const std::uint16_t* b, int n) {
  constexpr int kSmallest = 16 * LoneSchoolbook<V>::kScale;
  const int size = padded_size(n < kSmallest ? kSmallest : n);
  std::uint16_t v[kMaxRingSize];
  std::uint16_t out[kMaxRingSize];
  std::uint16_t diagonals[2 * kMaxRingSize + kLanes<V>];
  std::uint16_t spare[3 * kMaxRingSize];
  std::memcpy(v, a, 2 * n);
  std::memset(v + n, 0, 2 * (size - n));
  repeat_as_diagonals(diagonals, b, n, size);
  toeplitz<LoneSchoolbook<V>>(out, diagonals, v, size, spare);
  std::memcpy(product, out, 2 * n);
}

}  // namespace
}  // namespace gpucrypt::ntru_lanes
