// Keccak and SHA3-256 (FIPS 202) with one message in each lane of Word: a 64-bit integer, or a vector of them.
// Messages are secret; their length is not.
#pragma once

#include <cstdint>

#include "kernels/common/inline.hpp"

#ifdef __CUDACC__
#define GPUCRYPT_KECCAK_UNROLL _Pragma("unroll")
#define GPUCRYPT_KECCAK_TABLE static __constant__ const
#else
#define GPUCRYPT_KECCAK_UNROLL _Pragma("GCC unroll 25")
#define GPUCRYPT_KECCAK_TABLE static constexpr
#endif

namespace gpucrypt::keccak {

inline constexpr int kRounds = 24;
inline constexpr int kStateWords = 25;
inline constexpr int kDigestWords = 4;

/// What tells the standard's functions apart.
struct Sponge {
  int rate_words;
  /// The byte after the message: the domain's bits, and the first of the padding.
  std::uint8_t suffix;
};
inline constexpr Sponge kSha3With256{17, 0x06};
inline constexpr Sponge kSha3With512{9, 0x06};
inline constexpr Sponge kShake128{21, 0x1f};
inline constexpr Sponge kShake256{17, 0x1f};
/// The padding ends with this bit, in the last word of the rate.
inline constexpr std::uint64_t kLastBit = std::uint64_t{1} << 63;

struct RoundConstants {
  std::uint64_t of[kRounds];
};

// Algorithms 5 and 6 of the standard: bit 2^j - 1 of each constant comes from an LFSR with x^8 + x^6 + x^5 + x^4 + 1.
constexpr RoundConstants make_round_constants() {
  RoundConstants constants{};
  unsigned lfsr = 1;
  for (std::uint64_t& constant : constants.of) {
    for (int j = 0; j < 7; ++j) {
      constant |= std::uint64_t{lfsr & 1} << ((1 << j) - 1);
      lfsr = lfsr << 1 ^ (lfsr >> 7) * 0x171;
    }
  }
  return constants;
}
GPUCRYPT_KECCAK_TABLE RoundConstants kRoundConstants = make_round_constants();

template <class Word>
GPUCRYPT_KERNEL_INLINE Word rotate(Word word, int bits) {
  return word << bits | word >> (-bits & 63);
}

// Word x + 5y of a state is the standard's lane (x, y).
template <class Word>
GPUCRYPT_KERNEL_INLINE void apply_round(Word* to, const Word* from, std::uint64_t constant) {
  constexpr int kRho[25] = {0,  1,  62, 28, 27, 36, 44, 6,  55, 20, 3,  10, 43,
                            25, 39, 41, 45, 15, 21, 8,  18, 2,  61, 56, 14};
  Word parity[5];
  Word theta[5];
  GPUCRYPT_KECCAK_UNROLL
  for (int x = 0; x < 5; ++x) parity[x] = from[x] ^ from[x + 5] ^ from[x + 10] ^ from[x + 15] ^ from[x + 20];
  GPUCRYPT_KECCAK_UNROLL
  for (int x = 0; x < 5; ++x) theta[x] = parity[(x + 4) % 5] ^ rotate(parity[(x + 1) % 5], 1);
  GPUCRYPT_KECCAK_UNROLL
  for (int y = 0; y < 5; ++y) {
    Word row[5];
    GPUCRYPT_KECCAK_UNROLL
    for (int x = 0; x < 5; ++x) {
      const int column = (x + 3 * y) % 5;  // pi takes (x, y) from (x + 3y, x)
      row[x] = rotate(from[column + 5 * x] ^ theta[column], kRho[column + 5 * x]);
    }
    GPUCRYPT_KECCAK_UNROLL
    for (int x = 0; x < 5; ++x) to[x + 5 * y] = row[x] ^ (~row[(x + 1) % 5] & row[(x + 2) % 5]);
  }
  to[0] ^= constant;
}

/// Keccak-f[1600].
template <class Word>
GPUCRYPT_KERNEL_INLINE void permute(Word* state) {
  Word other[kStateWords];
  for (int round = 0; round < kRounds; round += 2) {
    apply_round(other, state, kRoundConstants.of[round]);
    apply_round(state, other, kRoundConstants.of[round + 1]);
  }
}

/// `read(i)` gives bytes 8i to 8i + 7 of the message, little-endian, for 8i < bytes. What lies past the end is ignored.
template <class Word, class Read>
GPUCRYPT_KERNEL_INLINE void sha3_256(Word* digest, int bytes, const Read& read) {
  constexpr int kRateWords = kSha3With256.rate_words;
  const int last = bytes / 8;
  const std::uint64_t end_bit = std::uint64_t{1} << 8 * (bytes % 8);
  Word tail{};
  if (bytes % 8 != 0) tail = read(last) & (end_bit - 1);
  tail ^= 6 * end_bit;

  Word state[kStateWords] = {};
  for (int first = 0; first <= last; first += kRateWords) {
    GPUCRYPT_KECCAK_UNROLL
    for (int i = 0; i < kRateWords; ++i) {
      if (first + i < last) state[i] ^= read(first + i);
      if (first + i == last) state[i] ^= tail;
    }
    if (first + kRateWords > last) state[kRateWords - 1] ^= kLastBit;
    permute(state);
  }
  GPUCRYPT_KECCAK_UNROLL
  for (int i = 0; i < kDigestWords; ++i) digest[i] = state[i];
}

}  // namespace gpucrypt::keccak

#undef GPUCRYPT_KECCAK_UNROLL
#undef GPUCRYPT_KECCAK_TABLE
