// Products of N-limb numbers, a block of neighbouring columns at a time, with the block in registers.
//
// Column k takes y[i] * x[k - i] for all i in range. Most rows i serve every column of a block and go through a
// loop. The few at either end serve only some, and are unrolled.
#pragma once

#include <cstddef>

#include "kernels/cpu/fp64_columns.hpp"
#include "kernels/cpu/lane_kernel.hpp"

namespace gpucrypt::fp64 {

template <class Lanes, std::size_t Width>
class Block {
 public:
  GPUCRYPT_ALWAYS_INLINE explicit Block(const Column<Lanes>& empty) {
    GPUCRYPT_UNROLL
    for (Column<Lanes>& column : columns_) column = empty;
  }

  GPUCRYPT_ALWAYS_INLINE const Column<Lanes>& operator[](std::size_t c) const { return columns_[c]; }

  /// Column c takes y[i] * x[c - i] for each i below `rows`.
  GPUCRYPT_ALWAYS_INLINE void add_rows(const LaneWord* y, const LaneWord* x, std::size_t rows) {
    const LaneWord* const end = y + rows * kLimb;
    for (; y != end; y += kLimb, x -= kLimb) add_some<1>(y, x, [](std::size_t, std::size_t) { return true; });
  }

  /// The block starts at column `first`, below N.
  GPUCRYPT_ALWAYS_INLINE void add_lower_product(const LaneWord* y, const LaneWord* x, std::size_t first) {
    add_rows(y, x + first * kLimb, first);
    add_some<Width>(y + first * kLimb, x, [](std::size_t i, std::size_t c) { return i <= c; });
  }

  /// The block starts at column N + first. Only the rows below `end_row` are added, which is first + Width or more.
  GPUCRYPT_ALWAYS_INLINE void add_upper_product(const LaneWord* y, const LaneWord* x, std::size_t limbs,
                                                std::size_t first, std::size_t end_row) {
    add_some<Width>(y + first * kLimb, x + limbs * kLimb, [](std::size_t i, std::size_t c) { return i > c; });
    add_rows(y + (first + Width) * kLimb, x + (limbs - Width) * kLimb, end_row - first - Width);
  }

  /// What the square of `a` has near its diagonal: the rows from (column + 1) / 2 on, for the block at `column`.
  GPUCRYPT_ALWAYS_INLINE void add_diagonal(const LaneWord* a, const LaneWord* doubled, std::size_t column) {
    const std::size_t row = (column + 1) / 2;
    if (column % 2 == 0) {
      add_diagonal_from<0>(a + row * kLimb, doubled + row * kLimb);
    } else {
      add_diagonal_from<1>(a + row * kLimb, doubled + row * kLimb);
    }
  }

 private:
  static constexpr std::size_t kLimb = Lanes::kWidth;  // words in a limb

  template <std::size_t Rows, class Wanted>
  GPUCRYPT_ALWAYS_INLINE void add_some(const LaneWord* y, const LaneWord* x, const Wanted& wanted) {
    GPUCRYPT_UNROLL
    for (std::size_t i = 0; i < Rows; ++i) {
      GPUCRYPT_UNROLL
      for (std::size_t c = 0; c < Width; ++c) {
        if (wanted(i, c)) columns_[c].add_product(x + c * kLimb - i * kLimb, Lanes::load(y + i * kLimb));
      }
    }
  }

  // a[0]^2 falls in column `Offset` of the block.
  template <std::size_t Offset>
  GPUCRYPT_ALWAYS_INLINE void add_diagonal_from(const LaneWord* a, const LaneWord* doubled) {
    add_some<Width>(doubled, a - Offset * kLimb, [](std::size_t i, std::size_t c) { return c > 2 * i + Offset; });
    add_some<Width>(a, a - Offset * kLimb, [](std::size_t i, std::size_t c) { return c == 2 * i + Offset; });
  }

  Column<Lanes> columns_[Width];
};

/// a * b, as a source of blocks. `offset` is that of a register group's limbs.
struct Product {
  const LaneWord* a;
  const LaneWord* b;

  template <class AnyBlock>
  GPUCRYPT_ALWAYS_INLINE void add_lower(AnyBlock& block, std::size_t offset, std::size_t first) const {
    block.add_lower_product(a + offset, b + offset, first);
  }
  template <class AnyBlock>
  GPUCRYPT_ALWAYS_INLINE void add_upper(AnyBlock& block, std::size_t offset, std::size_t limbs,
                                        std::size_t first) const {
    block.add_upper_product(a + offset, b + offset, limbs, first, limbs);
  }
};

/// a * a, with each product of two different limbs made once, from a doubled copy.
struct Square {
  const LaneWord* a;
  const LaneWord* doubled;

  template <class Lanes, std::size_t Width>
  GPUCRYPT_ALWAYS_INLINE void add_lower(Block<Lanes, Width>& block, std::size_t offset, std::size_t first) const {
    block.add_rows(doubled + offset, a + offset + first * Lanes::kWidth, (first + 1) / 2);
    block.add_diagonal(a + offset, doubled + offset, first);
  }

  // In the last block the diagonal meets the edge, so it is made as any product's. With widths of 5 and 6, the one
  // before it already has first + Width <= (limbs + first + 1) / 2.
  template <class Lanes, std::size_t Width>
  GPUCRYPT_ALWAYS_INLINE void add_upper(Block<Lanes, Width>& block, std::size_t offset, std::size_t limbs,
                                        std::size_t first) const {
    const bool last = first + Width == limbs;
    block.add_upper_product((last ? a : doubled) + offset, a + offset, limbs, first,
                            last ? limbs : (limbs + first + 1) / 2);
    if (!last) block.add_diagonal(a + offset, doubled + offset, limbs + first);
  }
};

}  // namespace gpucrypt::fp64
