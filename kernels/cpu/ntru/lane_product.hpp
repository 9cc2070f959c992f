// Products mod (2^16, x^n - 1), one in each lane.
//
// A cyclic convolution is a Toeplitz matrix times a vector, and Karatsuba's trick splits that into three products of
// half the size. Unlike Toom's it divides by nothing, so all 16 bits are right, and no reduction follows.
#pragma once

#include "kernels/cpu/ntru/lanes.hpp"
#include "kernels/cpu/ntru/lone_product.hpp"

namespace gpucrypt::ntru_lanes {
namespace {

// In all that follows, out[i] is the sum over j of diagonals[i - j + size - 1] * v[j].
template <int kHalf, class V>
[[gnu::noinline]] void toeplitz_schoolbook(V* out, const V* diagonals, const V* v) {
#pragma GCC unroll 1
  for (int first = 0; first < 2 * kHalf; first += kHalf) {
    V sums[kHalf] = {};
    const V* column = diagonals + first + 2 * kHalf - 1;
#pragma GCC unroll 1
    for (int j = 0; j < 2 * kHalf; ++j, --column) {
      // Or the compiler hands each diagonal on from one column to the next, in registers that it does not have.
      asm("" : "+r"(column));
#pragma GCC unroll 16
      for (int i = 0; i < kHalf; ++i) sums[i] += column[i] * v[j];
    }
#pragma GCC unroll 16
    for (int i = 0; i < kHalf; ++i) out[first + i] = sums[i];
  }
}

/// The smallest size that halves down to 16, 22 or 26. Those fit 401, 503 and the KEM's sets within 4%.
constexpr int padded_size(int n) {
  int scale = 1;
  while (26 * scale < n) scale *= 2;
  return scale * (n <= 16 * scale ? 16 : n <= 22 * scale ? 22 : 26);
}

// `spare` has 3 * size rows.
template <class V>
[[gnu::noinline]] void toeplitz(V* out, const V* diagonals, const V* v, int size, V* spare) {
  if (size == 16) return toeplitz_schoolbook<8>(out, diagonals, v);
  if (size == 22) return toeplitz_schoolbook<11>(out, diagonals, v);
  if (size == 26) return toeplitz_schoolbook<13>(out, diagonals, v);

  // (B A; C B)(v0; v1) = (B(v0 + v1) + (A - B)v1; B(v0 + v1) - (B - C)v0), where A - B and B - C share diagonals.
  const int half = size / 2;
  V* deeper = spare + 3 * half;
#pragma GCC unroll 4
  for (int i = 0; i < 3 * half - 1; ++i) spare[i] = diagonals[i] - diagonals[i + half];
  toeplitz(out, spare, v + half, half, deeper);
  toeplitz(out + half, spare + half, v, half, deeper);

  V* common = spare + half;
#pragma GCC unroll 2
  for (int i = 0; i < half; ++i) spare[i] = v[i] + v[i + half];
  toeplitz(common, diagonals + half, spare, half, deeper);
#pragma GCC unroll 2
  for (int i = 0; i < half; ++i) {
    const V term = common[i];
    out[i] += term;
    out[i + half] = term - out[i + half];
  }
}

/// Up to this many items, lone products cost less than one product of all lanes.
template <class V>
constexpr int kFewItems = kLanes<V> / 4;

/// product = a * b in the first `count` lanes. `product` and `a` have padded_size(n) rows, and a's last are cleared.
template <class V>
[[gnu::noinline]] void multiply(V* product, V* a, const V* b, int n, int count, Arena<V> arena) {
  if (count <= kFewItems<V>) {
    for (int lane = 0; lane < count; ++lane) {
      std::uint16_t lone_a[kMaxRingSize];
      std::uint16_t lone_b[kMaxRingSize];
      for (int i = 0; i < n; ++i) {
        lone_a[i] = a[i][lane];
        lone_b[i] = b[i][lane];
      }
      multiply_dense<V>(lone_b, lone_a, lone_b, n);
      for (int i = 0; i < n; ++i) product[i][lane] = lone_b[i];
    }
    return;
  }
  const int size = padded_size(n);
  for (int i = n; i < size; ++i) a[i] = V{};
  V* diagonals = arena.take(2 * size - 1);
  for (int i = 0, from = (n - (size - 1) % n) % n; i < 2 * size - 1; from = 0) {
    for (; from < n && i < 2 * size - 1; ++from) diagonals[i++] = b[from];
  }
  toeplitz(product, diagonals, a, size, arena.take(3 * size));
}

}  // namespace
}  // namespace gpucrypt::ntru_lanes
