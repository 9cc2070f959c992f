// Arithmetic mod q on signed 16-bit lanes. V's elements are unsigned only so that they may wrap around.
// R = 2^16 is Montgomery's radix.
#pragma once

#include "kernels/common/mlkem/sets.hpp"
#include "kernels/cpu/word_lanes.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

// Returns instruction(a, b) if the instruction set has it for vectors of this size.
#define GPUCRYPT_TRY_WIDTH(bytes, Register, instruction) \
  if constexpr (sizeof a == (bytes))                     \
  return reinterpret_cast<Result>(instruction(reinterpret_cast<Register>(a), reinterpret_cast<Register>(b)))
#ifdef __AVX512BW__
#define GPUCRYPT_TRY_INSTRUCTION(name)            \
  GPUCRYPT_TRY_WIDTH(64, __m512i, _mm512_##name); \
  GPUCRYPT_TRY_WIDTH(32, __m256i, _mm256_##name)
#elif defined(__AVX2__)
#define GPUCRYPT_TRY_INSTRUCTION(name) GPUCRYPT_TRY_WIDTH(32, __m256i, _mm256_##name)
#elif defined(__SSE2__)
#define GPUCRYPT_TRY_INSTRUCTION(name) GPUCRYPT_TRY_WIDTH(16, __m128i, _mm_##name)
#else
#define GPUCRYPT_TRY_INSTRUCTION(name)
#endif

namespace gpucrypt::mlkem {
namespace {

using namespace word_lanes;

template <class V>
using Signed = Vector<std::int16_t, sizeof(V)>;
template <class V>
using Wide = Vector<std::int32_t, sizeof(V)>;

template <class V>
[[gnu::always_inline]] inline V all(int value) {
  return V{} + static_cast<std::uint16_t>(value);
}

/// All ones in the lanes that are negative.
template <class V>
[[gnu::always_inline]] inline V sign_of(V x) {
  return reinterpret_cast<V>(reinterpret_cast<Signed<V>>(x) >> 15);
}

/// The even and the odd lanes, each in 32 bits.
template <class V>
[[gnu::always_inline]] inline Pair<Wide<V>> widen(V x) {
  const auto pairs = reinterpret_cast<Wide<V>>(x);
  return {pairs << 16 >> 16, pairs >> 16};
}

/// floor(a b / R)
template <class V, class Result = V>
[[gnu::always_inline]] inline V multiply_high(V a, V b) {
  GPUCRYPT_TRY_INSTRUCTION(mulhi_epi16);
  const Pair<Wide<V>> x = widen(a);
  const Pair<Wide<V>> y = widen(b);
  return reinterpret_cast<V>((x.low * y.low >> 16 & 0xffff) | (x.high * y.high & ~0xffff));
}

/// The sum of a b over each pair of lanes.
template <class V, class Result = Wide<V>>
[[gnu::always_inline]] inline Result multiply_pairs(V a, V b) {
  GPUCRYPT_TRY_INSTRUCTION(madd_epi16);
  const Pair<Result> x = widen(a);
  const Pair<Result> y = widen(b);
  return x.low * y.low + x.high * y.high;
}

/// Puts values that fit 16 bits, one for each pair of interleave(), back into the lanes that those pairs came from.
template <class Result>
[[gnu::always_inline]] inline Result narrow(Wide<Result> a, Wide<Result> b) {
  GPUCRYPT_TRY_INSTRUCTION(packs_epi32);
  Result lanes{};
  for (int lane = 0; lane < kLanes<Result>; ++lane)
    lanes[lane] = static_cast<std::uint16_t>(((lane & 4) == 0 ? a : b)[(lane >> 3) * 4 + (lane & 3)]);
  return lanes;
}

inline constexpr int kR = (1 << 16) % kQ;
inline constexpr int kQInverse = 62209;
static_assert(kQ * kQInverse % (1 << 16) == 1);

/// A constant w, as w R mod q in [-q/2, q/2], and that divided by q mod R.
template <class V>
struct Factor {
  V value;
  V quotient;
};

constexpr Factor<std::uint16_t> make_factor(int w) {
  const int value = (w * kR + kQ / 2) % kQ - kQ / 2;
  return {static_cast<std::uint16_t>(value), static_cast<std::uint16_t>(value * kQInverse)};
}

/// x w, of at most |x| q / 2R + q / 2 <= 2,497.
template <class V>
[[gnu::always_inline]] inline V times(V x, const Factor<V>& w) {
  return multiply_high(x, w.value) - multiply_high(x * w.quotient, all<V>(kQ));
}

/// x / R for sums of multiply_pairs(), of at most |x| / R + q / 2.
template <class V>
[[gnu::always_inline]] inline V divide_by_r(const Pair<Wide<V>>& x) {
  const auto half = [](Wide<V> sum) {
    const V multiple = reinterpret_cast<V>(sum) * all<V>(kQInverse);  // only its even lanes count
    return (sum - multiply_pairs(multiple, reinterpret_cast<V>(Wide<V>{} + kQ))) >> 16;
  };
  return narrow<V>(half(x.low), half(x.high));
}

/// Takes off round(20 x / R) times q. For |x| <= 31,000, that leaves at most q / 2 + |x| / 62 <= 2,165.
template <class V>
[[gnu::always_inline]] inline V reduce(V x) {
  constexpr int kHalfStep = (1 << 15) / 20;
  return x - multiply_high(x + all<V>(kHalfStep), all<V>(20)) * all<V>(kQ);
}

/// The same into [0, q).
template <class V>
[[gnu::always_inline]] inline V canonical(V x) {
  x = reduce(x);
  return x + (sign_of(x) & all<V>(kQ));
}

/// round(2^d x / q) mod 2^d, for x in [0, q). The estimate is low by under 1 + 8q / R < 1.5, so one step mends it.
template <int kBits, class V>
[[gnu::always_inline]] inline V compress(V x) {
  constexpr int kReciprocal = (1 << (kBits + 13)) / kQ;
  constexpr int kHalf = kQ / 2;
  const V estimate = multiply_high(x << 3, all<V>(kReciprocal));
  const V remainder = (x << kBits) - estimate * all<V>(kQ);
  return (estimate - sign_of(all<V>(kHalf) - remainder)) & all<V>((1 << kBits) - 1);
}

/// round(q y / 2^d), for y in [0, 2^d).
template <int kBits, class V>
[[gnu::always_inline]] inline V decompress(V y) {
  return (multiply_high(y << (15 - kBits), all<V>(4 * kQ)) + 1) >> 1;
}

}  // namespace
}  // namespace gpucrypt::mlkem

#undef GPUCRYPT_TRY_INSTRUCTION
#undef GPUCRYPT_TRY_WIDTH
