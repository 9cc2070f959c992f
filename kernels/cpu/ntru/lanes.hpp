// One item in each 16-bit lane of a vector V. An array of V holds a byte string or a polynomial of every item: row i
// has their i-th words or coefficients. All contents are secret.
//
// These headers are compiled once for each instruction set. So that no copy can reach a caller whose processor lacks
// its instructions, everything has internal linkage and no inline function of the standard library is used.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "kernels/cpu/ntru/kernels.hpp"

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);

namespace gpucrypt::ntru_lanes {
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
V load(const void* unaligned) {
  V vector;
  std::memcpy(&vector, unaligned, sizeof vector);
  return vector;
}

/// Hands out scratch memory. It is passed by value, so what a function takes is free again when it returns.
template <class V>
class Arena {
 public:
  Arena(void* scratch, int n) : next_(static_cast<V*>(scratch)), end_(next_ + ntru_scratch_vectors(n)) {}

  V* take(int rows) {
    if (rows > end_ - next_) __builtin_trap();
    next_ += rows;
    return next_ - rows;
  }
  /// Room for gather(), and for the row past the end that bits_from() reads.
  V* take_bytes(int bytes) { return take(bytes / 2 + 9); }

 private:
  V* next_;
  V* end_;
};

using Eight = Vector<std::uint16_t, 16>;

// Three perfect shuffles transpose 8 x 8 words.
[[gnu::always_inline]] inline void transpose(Eight* block) {
#pragma GCC unroll 3
  for (int pass = 0; pass < 3; ++pass) {
    Eight mixed[8];
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) {
      const Eight a = block[i];
      const Eight b = block[i + 4];
      mixed[2 * i] = Eight{a[0], b[0], a[1], b[1], a[2], b[2], a[3], b[3]};
      mixed[2 * i + 1] = Eight{a[4], b[4], a[5], b[5], a[6], b[6], a[7], b[7]};
    }
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i) block[i] = mixed[i];
  }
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

/// Reads `bytes` bytes from `offset` on into rows of words, and zeros up to a multiple of 8 rows.
template <class V>
[[gnu::noinline]] void gather(V* rows, const Inputs<V>& strings, int offset, int bytes) {
  for (int lane = 0; lane < kLanes<V>; lane += 8) {
    const auto move_block = [&](int done, const auto& read) {
      Eight block[8];
      for (int i = 0; i < 8; ++i) block[i] = read(i);
      transpose(block);
      for (int i = 0; i < 8; ++i) std::memcpy(reinterpret_cast<Eight*>(rows + done / 2 + i) + lane / 8, block + i, 16);
    };
    const std::uint8_t* from[8];
    for (int i = 0; i < 8; ++i) from[i] = strings.of[lane + i] + offset;
    int done = 0;
    for (; done + 16 <= bytes; done += 16) move_block(done, [&](int i) { return load<Eight>(from[i] + done); });
    if (done == bytes) continue;
    Eight tails[8] = {};
    for (int i = 0; i < 8; ++i) std::memcpy(tails + i, from[i] + done, bytes - done);
    move_block(done, [&](int i) { return tails[i]; });
  }
}

/// The reverse. It reads up to a multiple of 8 rows.
template <class V>
[[gnu::noinline]] void scatter(const Outputs<V>& strings, const V* rows, int bytes) {
  for (int lane = 0; lane < strings.count; lane += 8) {
    const int count = smaller(8, strings.count - lane);
    for (int done = 0; done < bytes; done += 16) {
      Eight block[8];
      for (int i = 0; i < 8; ++i)
        block[i] = load<Eight>(reinterpret_cast<const Eight*>(rows + done / 2 + i) + lane / 8);
      transpose(block);
      if (count == 8 && done + 16 <= bytes) {
        for (int i = 0; i < 8; ++i) std::memcpy(strings.of[lane + i] + done, block + i, 16);
        continue;
      }
      Eight partial[8];
      for (int i = 0; i < 8; ++i) partial[i] = block[i];
      for (int i = 0; i < count; ++i) std::memcpy(strings.of[lane + i] + done, partial + i, smaller(16, bytes - done));
    }
  }
}

template <class V>
V byte_from(const V* rows, int index) {
  return rows[index / 2] >> (index % 2 * 8) & 255;
}

/// The 16 bits from `position` on. Those past the end of the string are arbitrary.
template <class V>
V bits_from(const V* rows, int position) {
  const int shift = position & 15;
  return rows[position >> 4] >> shift | rows[(position >> 4) + 1] << 1 << (15 - shift);
}

}  // namespace
}  // namespace gpucrypt::ntru_lanes
