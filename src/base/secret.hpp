// Working on secrets without branches or addresses that depend on them.
//
// Lengths are public, contents are secret. A value that derives from a secret may steer a branch only after it has
// passed through declassify(); the tests run the library under valgrind with secrets marked, which enforces that.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "gpucrypt/bytes.hpp"

#ifdef GPUCRYPT_VALGRIND
#include <valgrind/memcheck.h>
#endif

namespace gpucrypt {

template <class T>
using SecretVector = std::vector<T, WipingAllocator<T>>;

/// From here on, valgrind reports any branch or address that depends on these bytes.
inline void mark_secret([[maybe_unused]] ByteView bytes) {
#ifdef GPUCRYPT_VALGRIND
  VALGRIND_MAKE_MEM_UNDEFINED(bytes.data(), bytes.size());
#endif
}

/// Says that these bytes, though derived from a secret, may be known to anyone.
inline void declassify_bytes([[maybe_unused]] ByteView bytes) {
#ifdef GPUCRYPT_VALGRIND
  VALGRIND_MAKE_MEM_DEFINED(bytes.data(), bytes.size());
#endif
}

template <std::integral T>
T declassify(T value) {
  declassify_bytes({&value, sizeof value});
  return value;
}

/// All ones or all zeros.
using Mask = std::uint64_t;

/// Hides what the compiler knows of a value, so that it cannot turn a mask back into a branch.
inline std::uint64_t opaque(std::uint64_t value) {
  asm("" : "+r"(value));
  return value;
}

inline Mask mask_from_bit(std::uint64_t bit) { return opaque(0 - bit); }
inline Mask mask_if_zero(std::uint64_t x) { return mask_from_bit((~x & (x - 1)) >> 63); }
inline Mask mask_if_equal(std::uint64_t a, std::uint64_t b) { return mask_if_zero(a ^ b); }
inline Mask mask_if_less(std::uint64_t a, std::uint64_t b) {
  return mask_from_bit(((~a & b) | (~(a ^ b) & (a - b))) >> 63);
}

/// mask ? a : b
inline std::uint64_t choose(Mask mask, std::uint64_t a, std::uint64_t b) { return (a & mask) | (b & ~mask); }

inline Mask mask_if_all_zero(ByteView bytes) {
  std::uint8_t any = 0;
  for (const std::uint8_t byte : bytes) any |= byte;
  return mask_if_zero(any);
}

/// The strings are equally long.
inline Mask mask_if_same(ByteView a, ByteView b) {
  std::uint8_t difference = 0;
  for (std::size_t i = 0; i < a.size(); ++i) difference |= static_cast<std::uint8_t>(a[i] ^ b[i]);
  return mask_if_zero(difference);
}

}  // namespace gpucrypt
