// The body of a Sha256Kernel, for vectors of any width. Each instruction set gets its own copy of all of it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/cpu/sha256_kernel.hpp"

namespace gpucrypt::sha256 {

/// The first 32 bits of the fractional parts of the roots of the first primes (FIPS 180-4, sections 4.2.2 and 5.3.3).
template <int kCount, int kDegree>
struct RootsOfPrimes {
  consteval RootsOfPrimes() {
    __extension__ using Wide = unsigned __int128;
    for (int found = 0, number = 2; found < kCount; ++number) {
      int divisor = 2;
      while (number % divisor != 0) ++divisor;
      if (divisor < number) continue;
      Wide root = 0;  // times 2^32, and below 2^36
      for (Wide bit = Wide{1} << 35; bit != 0; bit /= 2) {
        const Wide guess = root + bit;
        if (guess * guess * (kDegree == 3 ? guess : 1) <= static_cast<Wide>(number) << 32 * kDegree) root = guess;
      }
      words[found++] = static_cast<std::uint32_t>(root);
    }
  }

  std::uint32_t words[kCount]{};
};
inline constexpr RootsOfPrimes<8, 2> kInitialValue;
inline constexpr RootsOfPrimes<64, 3> kRoundConstants;

template <class Vector>
void compress(Sha256States& states, Sha256Blocks& blocks, bool first) {
  const auto rotate = [](Vector x, int bits) { return x >> bits | x << (32 - bits); };
  for (std::size_t lane = 0; lane < kSha256Lanes; lane += sizeof(Vector) / sizeof(std::uint32_t)) {
    const auto load = [&](const std::uint32_t* row) {
      Vector x;
      __builtin_memcpy(&x, row + lane, sizeof x);
      return x;
    };
    const auto store = [&](std::uint32_t* row, Vector x) { __builtin_memcpy(row + lane, &x, sizeof x); };
    const auto schedule = [&](int t) { return load(blocks.words[t & 15]); };

    Vector v[8];  // a to h, which move one place in each round
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i) {
      if (first) store(states.words[i], Vector{} + kInitialValue.words[i]);
      v[i] = load(states.words[i]);
    }
    for (int done = 0; done < 64; done += 16) {
#pragma GCC unroll 16
      for (int t = 0; t < 16; ++t) {
        Vector w = schedule(t);
        if (done != 0) {
          const Vector x = schedule(t + 1);
          const Vector y = schedule(t + 14);
          w += (rotate(x, 7) ^ rotate(x, 18) ^ x >> 3) + schedule(t + 9) + (rotate(y, 17) ^ rotate(y, 19) ^ y >> 10);
          store(blocks.words[t], w);
        }
        const auto variable = [&](char name) -> Vector& { return v[(name - 'a' - t) & 7]; };
        const Vector a = variable('a');
        const Vector b = variable('b');
        const Vector e = variable('e');
        const Vector g = variable('g');
        const Vector sum = variable('h') + w + kRoundConstants.words[done + t] + (g ^ (e & (variable('f') ^ g))) +
                           (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25));
        variable('d') += sum;
        variable('h') = sum + (b ^ ((a ^ b) & (b ^ variable('c')))) + (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22));
      }
    }
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i) store(states.words[i], load(states.words[i]) + v[i]);
  }
}

}  // namespace gpucrypt::sha256
