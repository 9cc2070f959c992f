// Products mod (2^16, x^n - 1), one in each lane. All coefficients are secret.
#pragma once

#include "kernels/cpu/ntru/lanes.hpp"
#include "kernels/cpu/ntru/lone_product.hpp"
#include "kernels/cpu/ntru/toeplitz.hpp"

namespace gpucrypt::ntru_lanes {
namespace {

struct LaneSchoolbook {
  static constexpr int kScale = 1;

  // Half of the sums at a time fit 16 registers.
  template <int kSize, class V>
  [[gnu::noinline]] static void multiply(V* out, const V* diagonals, const V* v) {
    constexpr int kHalf = kSize / 2;
#pragma GCC unroll 1
    for (int first = 0; first < kSize; first += kHalf) {
      V sums[kHalf] = {};
      const V* column = diagonals + first + kSize - 1;
#pragma GCC unroll 1
      for (int j = 0; j < kSize; ++j, --column) {
        // Or the compiler hands each diagonal on from one column to the next, in registers that it does not have.
        asm("" : "+r"(column));
#pragma GCC unroll 16
        for (int i = 0; i < kHalf; ++i) sums[i] += column[i] * v[j];
      }
#pragma GCC unroll 16
      for (int i = 0; i < kHalf; ++i) out[first + i] = sums[i];
    }
  }
};

/// Up to this many items, lone products cost less than one product of all lanes.
template <class V>
constexpr int kFewItems = kLanes<V> / 4;

template <class V>
[[gnu::noinline]] void multiply_lane_by_lane(V* product, const V* a, const V* b, int n, int count) {
  for (int lane = 0; lane < count; ++lane) {
    std::uint16_t lone_a[kMaxRingSize];
    std::uint16_t lone_b[kMaxRingSize];
    for (int i = 0; i < n; ++i) {
      lone_a[i] = a[i][lane];
      lone_b[i] = b[i][lane];
    }
    multiply_alone<V>(lone_b, lone_a, lone_b, n);
    for (int i = 0; i < n; ++i) product[i][lane] = lone_b[i];
  }
}

/// product = a * b in the first `count` lanes. `product` and `a` have padded_size(n) rows, and a's last are cleared.
template <class V>
[[gnu::noinline]] void multiply(V* product, V* a, const V* b, int n, int count, Arena<V> arena) {
  if (count <= kFewItems<V>) return multiply_lane_by_lane(product, a, b, n, count);
  const int size = padded_size(n);
  for (int i = n; i < size; ++i) a[i] = V{};
  V* diagonals = arena.take(2 * size - 1);
  repeat_as_diagonals(diagonals, b, n, size);
  toeplitz<LaneSchoolbook>(product, diagonals, a, size, arena.take(3 * size));
}

}  // namespace
}  // namespace gpucrypt::ntru_lanes
