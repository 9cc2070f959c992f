// NTRU's memory and byte strings in the lanes of kernels/cpu/word_lanes.hpp, whose rules hold for this folder.
#pragma once

#include <cstdint>
#include <cstring>

#include "kernels/cpu/ntru/kernels.hpp"
#include "kernels/cpu/word_lanes.hpp"

namespace gpucrypt::ntru_lanes {
namespace {

using namespace word_lanes;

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

/// Reads `bytes` bytes from `offset` on into rows of words, and zeros up to a multiple of 8 rows.
template <class V>
[[gnu::noinline]] void gather(V* rows, const Inputs<V>& strings, int offset, int bytes) {
  const int whole = bytes & -kBlockBytes;
  gather_blocks(rows, strings, offset, whole);
  if (whole == bytes) return;
  Eight tails[kLanes<V>] = {};
  for (int lane = 0; lane < kLanes<V>; ++lane)
    std::memcpy(tails + lane, strings.of[lane] + offset + whole, bytes - whole);
  gather_block(rows + whole / 2, [&](int lane) { return tails + lane; });
}

/// The reverse. It reads up to a multiple of 8 rows.
template <class V>
[[gnu::noinline]] void scatter(const Outputs<V>& strings, const V* rows, int bytes) {
  const int whole = bytes & -kBlockBytes;
  scatter_blocks(strings, 0, rows, whole);
  if (whole == bytes) return;
  Eight tails[kLanes<V>];
  scatter_block(rows + whole / 2, [&](int lane, Eight words) { tails[lane] = words; });
  for (int lane = 0; lane < strings.count; ++lane) std::memcpy(strings.of[lane] + whole, tails + lane, bytes - whole);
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
