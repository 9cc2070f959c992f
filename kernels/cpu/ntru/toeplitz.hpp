// A cyclic convolution is a Toeplitz matrix times a vector, and Karatsuba's trick splits that into three products of
// half the size. Unlike Toom's it divides by nothing, so all 16 bits are right, and no reduction follows.
//
// Throughout, out[i] is the sum over j of diagonals[i - j + size - 1] * v[j]. All three are secret. T is a
// coefficient, or a vector with a coefficient of each item.
#pragma once

#include "kernels/cpu/ntru/lanes.hpp"

namespace gpucrypt::ntru_lanes {
namespace {

/// The smallest size that halves down to 16, 22 or 26. Those fit 401, 503 and the KEM's sets within 4%.
constexpr int padded_size(int n) {
  int scale = 1;
  while (26 * scale < n) scale *= 2;
  return scale * (n <= 16 * scale ? 16 : n <= 22 * scale ? 22 : 26);
}

/// The 2 * size - 1 diagonals of the matrix that multiplies by b mod x^n - 1.
template <class T>
void repeat_as_diagonals(T* diagonals, const T* b, int n, int size) {
  for (int done = 0, from = (n - (size - 1) % n) % n; done < 2 * size - 1; done += n - from, from = 0) {
    const int count = smaller(n - from, 2 * size - 1 - done);
    for (int i = 0; i < count; ++i) diagonals[done + i] = b[from + i];
  }
}

/// Halves a padded size down to Schoolbook::kScale times 16, 22 or 26. `spare` has 3 * size entries.
template <class Schoolbook, class T>
[[gnu::noinline]] void toeplitz(T* out, const T* diagonals, const T* v, int size, T* spare) {
  constexpr int kScale = Schoolbook::kScale;
  if (size == 16 * kScale) return Schoolbook::template multiply<16 * kScale>(out, diagonals, v);
  if (size == 22 * kScale) return Schoolbook::template multiply<22 * kScale>(out, diagonals, v);
  if (size == 26 * kScale) return Schoolbook::template multiply<26 * kScale>(out, diagonals, v);

  // (B A; C B)(v0; v1) = (B(v0 + v1) + (A - B)v1; B(v0 + v1) - (B - C)v0), where A - B and B - C share diagonals.
  const int half = size / 2;
  T* deeper = spare + 3 * half;
#pragma GCC unroll 4
  for (int i = 0; i < 3 * half - 1; ++i) spare[i] = diagonals[i] - diagonals[i + half];
  toeplitz<Schoolbook>(out, spare, v + half, half, deeper);
  toeplitz<Schoolbook>(out + half, spare + half, v, half, deeper);

  T* common = spare + half;
#pragma GCC unroll 2
  for (int i = 0; i < half; ++i) spare[i] = v[i] + v[i + half];
  toeplitz<Schoolbook>(common, diagonals + half, spare, half, deeper);
#pragma GCC unroll 2
  for (int i = 0; i < half; ++i) {
    const T term = common[i];
    out[i] += term;
    out[i + half] = term - out[i + half];
  }
}

}  // namespace
}  // namespace gpucrypt::ntru_lanes
