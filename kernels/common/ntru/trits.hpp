// Arithmetic on one coefficient, without branches or divisions. T is unsigned, or a vector of 16-bit lanes; only its
// low 16 bits count. A trit is 0, 1 or 2, and 2 stands for -1. All values may be secret.
#pragma once

#include <cstdint>

#include "kernels/common/inline.hpp"

namespace gpucrypt::trits {

/// floor(x / 3) for x < 256. 171 is 2^9 / 3, rounded up.
template <class T>
GPUCRYPT_KERNEL_INLINE T third(T x) {
  return x * 171 >> 9;
}

/// x mod 3 for x < 2^16, by way of 256 = 16 = 1 (mod 3).
template <class T>
GPUCRYPT_KERNEL_INLINE T mod3(T x) {
  x = (x >> 8) + (x & 255);
  x = (x >> 4) + (x & 15);
  return x - third(x) * 3;
}

template <class T>
GPUCRYPT_KERNEL_INLINE T to_signed(T trit) {
  return trit - (trit >> 1) * 3;
}

/// The trit of -1, 0 or 1 mod q.
template <class T>
GPUCRYPT_KERNEL_INLINE T from_signed(T x) {
  return (x ^ (x >> 1 & 1)) & 3;
}

template <class T>
GPUCRYPT_KERNEL_INLINE T mod_q(T x, int log_q) {
  // A variable of its own, or GCC under -fsanitize=shift takes it for an int, which a vector of words cannot meet.
  const auto mask = static_cast<std::uint16_t>((1 << log_q) - 1);
  return x & mask;
}

/// Zero if x is -1, 0 or 1 mod q.
template <class T>
GPUCRYPT_KERNEL_INLINE T excess(T x, int log_q) {
  const T shifted = mod_q<T>(x + 1, log_q);
  return shifted >> 2 | (shifted & shifted >> 1);
}

/// The trit of x's representative in [-q/2, q/2), for q <= 2^14. Subtracting q is adding 2q (mod 3).
template <class T>
GPUCRYPT_KERNEL_INLINE T centred_mod3(T x, int log_q) {
  x = mod_q(x, log_q);
  return mod3<T>(x + (x >> (log_q - 1) << (log_q + 1)));
}

/// The trit that the fixed-weight sampler puts at `index` before it sorts.
GPUCRYPT_KERNEL_INLINE std::uint16_t unsorted(int index, int ones, int minus_ones) {
  return index < ones ? 1 : index < ones + minus_ones ? 2 : 0;
}

}  // namespace gpucrypt::trits
