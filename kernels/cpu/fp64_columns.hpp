// Exact sums of products of W-bit integers, in doubles. This is what gives AVX2 a multiplier wider than 32 bits.
//
// A limb is a signed integer, |x| <= 2^(W-1) + 2^(53-W). No value here is ever subnormal, so time is constant.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/cpu/lane_kernel.hpp"

namespace gpucrypt::fp64 {

/// The sum of a column's products is (high - bias) + low. `high` stays in [2^(52+W), 2^(53+W)), where doubles are
/// the multiples of 2^W, and `low` collects what that rounds off. Both hold for fewer than 2^(53-W) products.
template <class Lanes>
struct Column {
  Lanes high;
  Lanes low;

  static Column load(const LaneWord* words) { return {Lanes::load(words), Lanes::load(words + Lanes::kWidth)}; }
  void store(LaneWord* words) const {
    high.store(words);
    low.store(words + Lanes::kWidth);
  }

  GPUCRYPT_ALWAYS_INLINE void add_product(const LaneWord* x, Lanes y) { add_split_product(high, low, x, y); }
};

/// The columns of a Block (fp64_products.hpp).
template <class Lanes, std::size_t Width>
class FloatSums {
 public:
  GPUCRYPT_ALWAYS_INLINE explicit FloatSums(const Column<Lanes>& empty) {
    GPUCRYPT_UNROLL
    for (Column<Lanes>& column : columns_) column = empty;
  }

  GPUCRYPT_ALWAYS_INLINE const Column<Lanes>& operator[](std::size_t c) const { return columns_[c]; }
  GPUCRYPT_ALWAYS_INLINE void add_product(std::size_t c, const LaneWord* x, Lanes y) { columns_[c].add_product(x, y); }
  GPUCRYPT_ALWAYS_INLINE void add_limb(std::size_t c, const LaneWord* x) {
    columns_[c].low = columns_[c].low + Lanes::load(x);
  }
  /// A square's were made from a doubled copy.
  void end_cross_products() {}

 private:
  Column<Lanes> columns_[Width];
};

/// Arithmetic that depends on W.
template <class Lanes>
class Radix {
 public:
  struct Split {
    Lanes limb;
    Lanes carry;
  };

  explicit Radix(unsigned bits)
      : up_(Lanes::all(static_cast<double>(std::int64_t{1} << bits))),
        down_(Lanes::all(1 / static_cast<double>(std::int64_t{1} << bits))),
        bias_(up_ * Lanes::all(kRounder)) {}

  [[nodiscard]] Column<Lanes> empty_column() const { return {bias_, Lanes::all(0)}; }

  /// What a column's high part adds to the next column: below 2^51.
  [[nodiscard]] Lanes overflow(const Column<Lanes>& column) const {
    GPUCRYPT_ASSERT_AT_MOST(column.high - bias_, up_ * Lanes::all(0x1p51 - 1));
    GPUCRYPT_ASSERT_AT_MOST(column.low, Lanes::all(0x1p53 - 1));
    return multiply_add(column.high, down_, Lanes::all(-kRounder));
  }

  /// x = limb + carry * 2^W, with |limb| <= 2^(W-1).
  [[nodiscard]] Split split(Lanes x) const {
    GPUCRYPT_ASSERT_AT_MOST(x, Lanes::all(0x1p53 - 1));
    const Lanes rounded = (x + bias_) - bias_;
    return {x - rounded, rounded * down_};
  }

  /// x * y mod 2^W, at most 2^(W-1) in size. |x * y| < 2^(51+W).
  [[nodiscard]] Lanes low_product(Lanes x, Lanes y) const {
    GPUCRYPT_ASSERT_AT_MOST(x * y, up_ * Lanes::all(0x1p51 - 1));
    return multiply_add(x, y, bias_ - multiply_add(x, y, bias_));
  }

  /// (x * y + z) / 2^W, where that is an integer and so needs no rounding.
  [[nodiscard]] Lanes exact_carry(Lanes x, Lanes y, Lanes z) const { return multiply_add(x, y, z) * down_; }

  [[nodiscard]] Lanes largest_limb() const { return up_ * Lanes::all(0.5) + down_ * Lanes::all(0x1p53); }

 private:
  static constexpr double kRounder = 0x1.8p52;  // the middle of the range in which doubles are the integers

  Lanes up_;
  Lanes down_;
  Lanes bias_;
};

}  // namespace gpucrypt::fp64
