// Products of N-limb numbers, a block of neighbouring columns at a time, with the block in registers.
//
// Column k takes y[i] * x[k - i] for all i in range. Most rows i serve every column of a block and go through a
// loop. The few at either end serve only some, and are unrolled.
#pragma once

#include <cstddef>
#include <type_traits>

#include "kernels/cpu/lane_kernel.hpp"

namespace gpucrypt::fp64 {

inline constexpr std::size_t kWide = 6;  // columns that still fit 16 registers
inline constexpr std::size_t kNarrow = 5;

constexpr std::size_t narrow_blocks(std::size_t limbs) { return (kWide - limbs % kWide) % kWide; }

/// The fewest limbs of this width that make whole blocks and an R of 4 times the modulus.
constexpr std::size_t limbs_in_blocks(std::size_t modulus_bits, unsigned limb_bits) {
  std::size_t limbs = (modulus_bits + 2 + limb_bits - 1) / limb_bits;
  while (narrow_blocks(limbs) * kNarrow > limbs) ++limbs;
  return limbs;
}

/// Cuts N columns into blocks, and calls visit(width as a constant, first column).
template <class Visit>
GPUCRYPT_ALWAYS_INLINE void for_each_block(std::size_t limbs, const Visit& visit) {
  std::size_t first = 0;
  for (const std::size_t end = limbs - narrow_blocks(limbs) * kNarrow; first < end; first += kWide) {
    visit(std::integral_constant<std::size_t, kWide>{}, first);
  }
  for (; first < limbs; first += kNarrow) visit(std::integral_constant<std::size_t, kNarrow>{}, first);
}

/// Sums is FloatSums (fp64_columns.hpp) or IntegerSums (fp64_integer_sums.hpp).
template <template <class, std::size_t> class Sums, class Lanes, std::size_t Width>
class Block : public Sums<Lanes, Width> {
 public:
  static constexpr std::size_t kWidth = Width;
  static constexpr std::size_t kLimb = Lanes::kWidth;  // words in a limb

  using Sums<Lanes, Width>::Sums;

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
  template <std::size_t Rows, class Wanted>
  GPUCRYPT_ALWAYS_INLINE void add_some(const LaneWord* y, const LaneWord* x, const Wanted& wanted) {
    GPUCRYPT_UNROLL
    for (std::size_t i = 0; i < Rows; ++i) {
      GPUCRYPT_UNROLL
      for (std::size_t c = 0; c < Width; ++c) {
        if (wanted(i, c)) this->add_product(c, x + c * kLimb - i * kLimb, Lanes::load(y + i * kLimb));
      }
    }
  }

  // a[0]^2 falls in column `Offset` of the block.
  template <std::size_t Offset>
  GPUCRYPT_ALWAYS_INLINE void add_diagonal_from(const LaneWord* a, const LaneWord* doubled) {
    add_some<Width>(doubled, a - Offset * kLimb, [](std::size_t i, std::size_t c) { return c > 2 * i + Offset; });
    this->end_cross_products();
    add_some<Width>(a, a - Offset * kLimb, [](std::size_t i, std::size_t c) { return c == 2 * i + Offset; });
  }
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

/// a * a, with each product of two different limbs made once: from a doubled copy, or from `a` again if the block
/// doubles its sums. The block must be empty.
struct Square {
  const LaneWord* a;
  const LaneWord* doubled;

  template <class AnyBlock>
  GPUCRYPT_ALWAYS_INLINE void add_lower(AnyBlock& block, std::size_t offset, std::size_t first) const {
    block.add_rows(doubled + offset, a + offset + first * AnyBlock::kLimb, (first + 1) / 2);
    block.add_diagonal(a + offset, doubled + offset, first);
  }

  // In the last block the diagonal meets the edge, so it is made as any product's. With widths of 5 and 6, the one
  // before it already has first + Width <= (limbs + first + 1) / 2.
  template <class AnyBlock>
  GPUCRYPT_ALWAYS_INLINE void add_upper(AnyBlock& block, std::size_t offset, std::size_t limbs,
                                        std::size_t first) const {
    const bool last = first + AnyBlock::kWidth == limbs;
    block.add_upper_product((last ? a : doubled) + offset, a + offset, limbs, first,
                            last ? limbs : (limbs + first + 1) / 2);
    if (!last) block.add_diagonal(a + offset, doubled + offset, limbs + first);
  }
};

}  // namespace gpucrypt::fp64
