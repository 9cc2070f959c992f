// One item in each 16-bit lane of a vector V. An array of V holds a byte string or a polynomial of every item: row i
// has their i-th words or coefficients. All contents are secret.
//
// This header and its users are compiled once for each instruction set. So that no copy can reach a caller whose
// processor lacks its instructions, everything has internal linkage and no inline function of the standard library is
// used. A vector that is wider than the instruction set's works too, slowly: that is how valgrind sees AVX-512's logic.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#ifdef __AVX2__
#include <immintrin.h>
#endif

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);

namespace gpucrypt::word_lanes {
namespace {

template <class Element, std::size_t kBytes>
struct VectorOf {
  // NOLINTNEXTLINE(modernize-use-using): GCC drops the attribute from an alias of a dependent type
  typedef Element Type __attribute__((vector_size(kBytes)));
};
template <class Element, std::size_t kBytes>
using Vector = typename VectorOf<Element, kBytes>::Type;

template <class V>
constexpr int kLanes = sizeof(V) / sizeof(std::uint16_t);

constexpr int smaller(int a, int b) { return a < b ? a : b; }

template <class V>
[[gnu::always_inline]] inline V load(const void* unaligned) {
  V vector;
  std::memcpy(&vector, unaligned, sizeof vector);
  return vector;
}

/// Shuffles are cheap within a block of 16 bytes, and so are loads and stores of whole blocks.
inline constexpr int kBlockBytes = 16;
using Eight = Vector<std::uint16_t, kBlockBytes>;
template <class V>
constexpr int kBlocks = sizeof(V) / kBlockBytes;

/// The vector whose block b lies at address(b).
template <class V, class Address>
[[gnu::always_inline]] inline V join(const Address& address) {
#ifdef __AVX2__
  const auto block = [&](int b) { return load<__m128i>(address(b)); };
  if constexpr (sizeof(V) == 32) return reinterpret_cast<V>(_mm256_set_m128i(block(1), block(0)));
#endif
#ifdef __AVX512F__
  if constexpr (sizeof(V) == 64) {
    const __m512i two = _mm512_mask_broadcast_i32x4(_mm512_castsi128_si512(block(0)), 0x00f0, block(1));
    const __m512i three = _mm512_mask_broadcast_i32x4(two, 0x0f00, block(2));
    return reinterpret_cast<V>(_mm512_mask_broadcast_i32x4(three, 0xf000, block(3)));
  }
#endif
  Eight blocks[kBlocks<V>];
  for (int b = 0; b < kBlocks<V>; ++b) blocks[b] = load<Eight>(address(b));
  return load<V>(blocks);
}

template <class V>
[[gnu::always_inline]] inline Eight block_of(const V& vector, int b) {
  return load<Eight>(reinterpret_cast<const std::uint8_t*>(&vector) + kBlockBytes * b);
}

template <class V>
struct Pair {
  V low;
  V high;
};

/// Within each block, the elements of a and b in turn: those of the low halves, and those of the high halves.
template <class V>
[[gnu::always_inline]] inline Pair<V> interleave(V a, V b) {
  constexpr int kHalf = kBlockBytes / 2 / sizeof a[0];
  static_assert(kHalf == 4 || kHalf == 1, "elements of 16 or 64 bits");
#ifdef __AVX2__
  if constexpr (sizeof(V) == 32) {
    const auto x = reinterpret_cast<__m256i>(a);
    const auto y = reinterpret_cast<__m256i>(b);
    return {reinterpret_cast<V>(kHalf == 4 ? _mm256_unpacklo_epi16(x, y) : _mm256_unpacklo_epi64(x, y)),
            reinterpret_cast<V>(kHalf == 4 ? _mm256_unpackhi_epi16(x, y) : _mm256_unpackhi_epi64(x, y))};
  }
#endif
#ifdef __AVX512BW__
  if constexpr (sizeof(V) == 64) {
    const auto x = reinterpret_cast<__m512i>(a);
    const auto y = reinterpret_cast<__m512i>(b);
    // With a full mask, since GCC 12 warns of its own header's unmasked form.
    return {reinterpret_cast<V>(kHalf == 4 ? _mm512_unpacklo_epi16(x, y) : _mm512_maskz_unpacklo_epi64(0xff, x, y)),
            reinterpret_cast<V>(kHalf == 4 ? _mm512_unpackhi_epi16(x, y) : _mm512_maskz_unpackhi_epi64(0xff, x, y))};
  }
#endif
  if constexpr (sizeof(V) == kBlockBytes && kHalf == 4) {
    return {V{a[0], b[0], a[1], b[1], a[2], b[2], a[3], b[3]}, V{a[4], b[4], a[5], b[5], a[6], b[6], a[7], b[7]}};
  } else if constexpr (sizeof(V) == kBlockBytes) {
    return {V{a[0], b[0]}, V{a[1], b[1]}};
  } else {
    using Block = Vector<std::remove_reference_t<decltype(a[0])>, kBlockBytes>;
    Block low[kBlocks<V>];
    Block high[kBlocks<V>];
    for (int i = 0; i < kBlocks<V>; ++i) {
      const Pair<Block> mixed =
          interleave(reinterpret_cast<Block>(block_of(a, i)), reinterpret_cast<Block>(block_of(b, i)));
      low[i] = mixed.low;
      high[i] = mixed.high;
    }
    return {load<V>(low), load<V>(high)};
  }
}

// Three perfect shuffles transpose 8 x 8 words, in each block.
template <class V>
[[gnu::always_inline]] inline void transpose(V* rows) {
#pragma GCC unroll 3
  for (int pass = 0; pass < 3; ++pass) {
    Pair<V> mixed[4];
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) mixed[i] = interleave(rows[i], rows[i + 4]);
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) {
      rows[2 * i] = mixed[i].low;
      rows[2 * i + 1] = mixed[i].high;
    }
  }
}

/// Reads the 16 bytes at address(lane) into 8 rows.
template <class V, class Address>
[[gnu::always_inline]] inline void gather_block(V* rows, const Address& address) {
  V turned[8];
#pragma GCC unroll 8
  for (int i = 0; i < 8; ++i) turned[i] = join<V>([&](int b) { return address(8 * b + i); });
  transpose(turned);
#pragma GCC unroll 8
  for (int i = 0; i < 8; ++i) rows[i] = turned[i];
}

/// The reverse: calls store(lane, its 8 words) for each lane in order.
template <class V, class Store>
[[gnu::always_inline]] inline void scatter_block(const V* rows, const Store& store) {
  V turned[8];
#pragma GCC unroll 8
  for (int i = 0; i < 8; ++i) turned[i] = rows[i];
  transpose(turned);
#pragma GCC unroll 32
  for (int lane = 0; lane < kLanes<V>; ++lane) store(lane, block_of(turned[lane & 7], lane >> 3));
}

/// Where each lane's byte string lies. Lanes from `count` on repeat the last item, and their results are dropped.
template <class V, class Byte>
struct Strings {
  template <class Item>
  Strings(const Item* items, int item_count, Byte* Item::* field) : count(item_count) {
    for (int lane = 0; lane < kLanes<V>; ++lane) of[lane] = items[smaller(lane, count - 1)].*field;
  }
  Byte* of[kLanes<V>];
  int count;
};
template <class V>
using Inputs = Strings<V, const std::uint8_t>;
template <class V>
using Outputs = Strings<V, std::uint8_t>;

/// Reads whole blocks from `offset` on into rows.
template <class V>
[[gnu::noinline]] void gather_blocks(V* rows, const Inputs<V>& strings, std::ptrdiff_t offset, int bytes) {
  for (const std::ptrdiff_t end = offset + bytes; offset < end; offset += kBlockBytes, rows += 8)
    gather_block(rows, [&](int lane) { return strings.of[lane] + offset; });
}

template <class V>
[[gnu::noinline]] void scatter_blocks(const Outputs<V>& strings, std::ptrdiff_t offset, const V* rows, int bytes) {
  const int count = strings.count;
  for (const std::ptrdiff_t end = offset + bytes; offset < end; offset += kBlockBytes, rows += 8) {
    scatter_block(rows, [&](int lane, Eight words) {
      if (lane < count) std::memcpy(strings.of[lane] + offset, &words, sizeof words);
    });
  }
}

}  // namespace
}  // namespace gpucrypt::word_lanes
