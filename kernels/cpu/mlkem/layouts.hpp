// The two ways in which polynomials lie in the lanes.
//
// A polynomial is 16 chunks of 16 coefficients, and a chunk is 16 rows. With d bits for each coefficient, it packs into
// exactly d rows of words. All steps work within a chunk, but for the four outer layers of the transform. So one code
// serves lanes that hold the same chunk of different items, and lanes that hold different chunks of one item.
#pragma once

#include "kernels/cpu/mlkem/field.hpp"

namespace gpucrypt::mlkem {
namespace {

inline constexpr int kChunkRows = 16;
inline constexpr int kChunksOfPolynomial = kN / kChunkRows;
/// What a layout's gather() and scatter() may touch beyond their words.
inline constexpr int kSpareRows = 8;

/// A Factor for each chunk.
struct Factors {
  std::uint16_t value[kChunksOfPolynomial];
  std::uint16_t quotient[kChunksOfPolynomial];
};

template <class W>
constexpr Factors make_factors(const W& w_of) {
  Factors factors{};
  for (int i = 0; i < kChunksOfPolynomial; ++i) {
    const Factor<std::uint16_t> factor = make_factor(w_of(i));
    factors.value[i] = factor.value;
    factors.quotient[i] = factor.quotient;
  }
  return factors;
}

template <class V>
[[gnu::always_inline]] inline Factor<V> in_all_lanes(const Factors& factors, int index) {
  return {all<V>(factors.value[index]), all<V>(factors.quotient[index])};
}

/// Calls step(x) on a copy of 16 rows that can stay in registers, and writes it back.
template <int kStride, class V, class Step>
[[gnu::always_inline]] inline void on_rows(V* rows, const Step& step) {
  V x[16];
#pragma GCC unroll 16
  for (int i = 0; i < 16; ++i) x[i] = rows[i * kStride];
  step(x);
#pragma GCC unroll 16
  for (int i = 0; i < 16; ++i) rows[i * kStride] = x[i];
}

/// An item in each lane.
template <class Lanes>
struct SideBySide {
  using V = Lanes;
  static constexpr int kItems = kLanes<V>;
  static constexpr int kChunks = kChunksOfPolynomial;
  /// Products take this many chunks at a time: a cache line of each matrix entry.
  static constexpr int kTileChunks = 2;

  static Factor<V> factor(const Factors& factors, int chunk) { return in_all_lanes<V>(factors, chunk); }

  /// The words of `count` chunks from `first` on, of the polynomial at `offset`. They must be whole blocks.
  template <int kBits>
  static void gather(V* words, const Inputs<V>& strings, int offset, int first = 0, int count = kChunks) {
    gather_blocks(words, strings, offset + 2 * kBits * first, 2 * kBits * count);
    if (first + count == kChunks) return;
    // The next tile, since no processor follows this many streams by itself.
    for (const std::uint8_t* string : strings.of)
      __builtin_prefetch(string + offset + 2 * kBits * (first + 2 * count) - 1, 0, 2);
  }

  template <int kBits>
  static void scatter(const Outputs<V>& strings, int offset, const V* words) {
    scatter_blocks(strings, offset, words, kBits * kBytesPerBit);
  }

  /// Calls step(x) where x[c] is a coefficient at the same place in chunk c, until all have had their turn.
  template <class Step>
  [[gnu::always_inline]] static void across_chunks(V* rows, const Step& step) {
    for (int row = 0; row < kChunkRows; ++row) on_rows<kChunkRows>(rows + row, step);
  }
};

/// One item, with a chunk in each lane. What the other code calls a chunk is here kLanes of them.
template <class Lanes>
struct Alone {
  using V = Lanes;
  static constexpr int kItems = 1;
  static constexpr int kChunks = kChunksOfPolynomial / kLanes<V>;
  static constexpr int kTileChunks = kChunks;

  static Factor<V> factor(const Factors& factors, int chunk) {
    return {load<V>(factors.value + chunk * kLanes<V>), load<V>(factors.quotient + chunk * kLanes<V>)};
  }

  template <int kBits>
  static void gather(V* words, const Inputs<V>& strings, int offset, int /*first*/ = 0, int /*count*/ = kChunks) {
    if constexpr (kBits == 16) return spread<kBits>(words, strings.of[0] + offset);
    std::uint8_t padded[kBits * kBytesPerBit + kBlockBytes];
    std::memcpy(padded, strings.of[0] + offset, kBits * kBytesPerBit);
    std::memset(padded + kBits * kBytesPerBit, 0, kBlockBytes);
    spread<kBits>(words, padded);
  }

  template <int kBits>
  static void scatter(const Outputs<V>& strings, int offset, const V* words) {
    std::uint8_t padded[kBits * kBytesPerBit + kBlockBytes];
    collect<kBits>(padded, words);
    std::memcpy(strings.of[0] + offset, padded, kBits * kBytesPerBit);
  }

  // With the coefficients in their order, each chunk is kChunks vectors.
  template <class Step>
  [[gnu::always_inline]] static void across_chunks(V* rows, const Step& step) {
    V in_order[kChunks * kChunkRows];
    collect<16>(reinterpret_cast<std::uint8_t*>(in_order), rows);
    for (int part = 0; part < kChunks; ++part) on_rows<kChunks>(in_order + part, step);
    spread<16>(rows, reinterpret_cast<const std::uint8_t*>(in_order));
  }

 private:
  // A lane's 2 kBits bytes are one or two blocks, of which the last runs on into the next lane's.
  template <int kBits>
  [[gnu::noinline]] static void spread(V* words, const std::uint8_t* bytes) {
    for (int chunk = 0; chunk < kChunks; ++chunk, words += kBits, bytes += 2 * kBits * kLanes<V>) {
      for (int row = 0; row < kBits; row += 8)
        gather_block(words + row, [&](int lane) { return bytes + 2 * (kBits * lane + row); });
    }
  }

  // In this order, whatever runs on is overwritten.
  template <int kBits>
  [[gnu::noinline]] static void collect(std::uint8_t* bytes, const V* words) {
    for (int chunk = 0; chunk < kChunks; ++chunk, words += kBits, bytes += 2 * kBits * kLanes<V>) {
      for (int row = kBits > 8 ? 8 : 0; row >= 0; row -= 8) {
        scatter_block(words + row, [&](int lane, Eight block) {
          std::memcpy(bytes + 2 * (kBits * lane + row), &block, sizeof block);
        });
      }
    }
  }
};

/// Coefficient i of a chunk whose words these are.
template <int kBits, class V>
[[gnu::always_inline]] inline V unpack(const V* words, int i) {
  const int word = i * kBits >> 4;
  const int shift = i * kBits & 15;
  V x = words[word] >> shift;
  if (shift + kBits > 16) x |= words[word + 1] << (16 - shift);
  return x & all<V>((1 << kBits) - 1);
}

/// Makes a chunk's words of coefficient(i), which must fit kBits.
template <int kBits, class V, class Coefficient>
[[gnu::always_inline]] inline void pack(V* words, const Coefficient& coefficient) {
  V word{};
#pragma GCC unroll 16
  for (int i = 0; i < kChunkRows; ++i) {
    const int shift = i * kBits & 15;
    const V x = coefficient(i);
    word |= x << shift;
    if (shift + kBits < 16) continue;
    words[i * kBits >> 4] = word;
    word = shift + kBits > 16 ? x >> (16 - shift) : V{};
  }
}

}  // namespace
}  // namespace gpucrypt::mlkem
