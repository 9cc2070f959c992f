// Montgomery multiplication on 52-bit limbs, for numbers too long to stay in registers.
//
// Products go into 2N columns in scratch memory, a square tile at a time, with the columns under a tile in
// registers. A column takes at most 6N halves, and 520 limbs more from carries and radix52_karatsuba.hpp. That fits 64
// bits up to N = 596.
#pragma once

#include <cstddef>

#include "kernels/cpu/lane_kernel.hpp"
#include "kernels/cpu/radix52_rows.hpp"

namespace gpucrypt::radix52 {

template <class Lanes, std::size_t Rows>
class Karatsuba;

/// For a number of limbs that is a multiple of Rows.
template <class Lanes, std::size_t Rows>
class Tiles {
 public:
  static void prepare(const LaneContext& /*context*/) {}

  static void multiply(const LaneContext& context, LaneWord* out, const LaneWord* a, const LaneWord* b) {
    add_product(context.scratch, a, b, context.shape.limbs * kLimb);
    reduce(context, out);
  }

  static void square(const LaneContext& context, LaneWord* out, const LaneWord* a) {
    set_square(context, a);
    reduce(context, out);
  }

  // The steps of radix52_two_digits.hpp.

  static void first_digit(const LaneContext& context, LaneWord* out, LaneWord* quotient, const LaneWord* a,
                          const LaneWord* b) {
    add_product(context.scratch, a, b, context.shape.limbs * kLimb);
    reduce(context, out, quotient);
  }

  static void first_digit_of_square(const LaneContext& context, LaneWord* out, LaneWord* quotient, const LaneWord* a) {
    set_square(context, a);
    reduce(context, out, quotient);
  }

  static void second_digit(const LaneContext& context, LaneWord* out, const LaneWord* quotient, const LaneWord* a,
                           const LaneWord* b, const LaneWord* c, const LaneWord* d) {
    for (std::size_t k = 0; k < context.shape.limbs * kLimb; k += kLimb)
      Lanes::load(quotient + k).store(context.scratch + k);
    if (c != nullptr) add_product(context.scratch, c, d, context.shape.limbs * kLimb);
    multiply(context, out, a, b);
  }

 private:
  friend class Karatsuba<Lanes, Rows>;

  static constexpr std::size_t kLimb = Lanes::kWidth;  // words in a limb
  static constexpr std::size_t kTile = Rows * kLimb;

  static void add_product(LaneWord* columns, const LaneWord* a, const LaneWord* b, std::size_t words) {
    for (std::size_t row = 0; row < words; row += kTile) {
      Window window(columns + row);
      window.load_factors(a + row);
      window.slide(b, b + words);
    }
  }

  // The columns must be zero.
  static void set_square(const LaneContext& context, const LaneWord* a) {
    const std::size_t words = context.shape.limbs * kLimb;
    for (std::size_t row = 0; row < words; row += kTile) {
      Window window(context.scratch + 2 * row);
      window.load_factors(a + row);
      window.add_own_cross_products();
      window.slide(a + row + kTile, a + words);
      double_and_add_squares(context.scratch + 2 * row, a + row);  // later strips start above these columns
    }
  }

  // Leaves the columns zero for the next product. The result is below R, so no carry is left over.
  static void reduce(const LaneContext& context, LaneWord* out, LaneWord* quotient = nullptr) {
    const std::size_t words = context.shape.limbs * kLimb;
    const LaneWord* m = context.modulus;
    LaneWord* columns = context.scratch;
    for (std::size_t row = 0; row < words; row += kTile, columns += kTile) {
      LaneWord* quotients = quotient != nullptr ? quotient + row : context.scratch + 2 * words;
      Window window(columns);
      window.load_factors(m);
      window.find_quotients(quotients, Lanes::load(context.inverse));
      window.load_factors(quotients);
      window.slide(m + kTile, m + words);
    }
    Lanes carry = Lanes::all(0);
    for (std::size_t row = 0; row < words; row += kTile) {
      GPUCRYPT_UNROLL
      for (std::size_t k = 0; k < Rows; ++k, columns += kLimb, out += kLimb) {
        const Lanes sum = Lanes::load(columns) + carry;
        GPUCRYPT_ASSERT_AT_MOST(sum, Lanes::all((6 * context.shape.limbs + 520) * kLimbMask));
        Lanes::all(0).store(columns);
        sum.store(out);  // a multiply reads only the low 52 bits, so the carry may stay there until decode()
        carry = carry_of(sum);
      }
    }
    GPUCRYPT_ASSERT_AT_MOST(carry, Lanes::all(0));
  }

  // Rows factors, and the columns under the tile of their products with Rows limbs of another number. A tile has
  // 2 * Rows columns, but its row j needs only columns j to j + Rows, so they enter and leave one by one.
  class Window {
   public:
    GPUCRYPT_ALWAYS_INLINE explicit Window(LaneWord* first_column) : columns_(first_column) {
      GPUCRYPT_UNROLL
      for (std::size_t k = 0; k < Rows; ++k) sums_[k] = Lanes::load(columns_ + k * kLimb);
    }

    GPUCRYPT_ALWAYS_INLINE void load_factors(const LaneWord* x) {
      GPUCRYPT_UNROLL
      for (std::size_t r = 0; r < Rows; ++r) factors_[r] = Lanes::load(x + r * kLimb);
    }

    // Half of the tile of the factors with themselves: the products of r < j.
    GPUCRYPT_ALWAYS_INLINE void add_own_cross_products() {
      GPUCRYPT_UNROLL
      for (std::size_t j = 0; j < Rows; ++j) {
        enter_column(j);
        add_row(j, factors_[j], j);
        sums_[j].store(columns_ + j * kLimb);
      }
      next_tile();
    }

    // Clears Rows columns by adding multiples of the factors, which are the lowest limbs of m, and stores the
    // multipliers. A row's quotient waits about 10 cycles for the row before, which has as many cycles of other work.
    GPUCRYPT_ALWAYS_INLINE void find_quotients(LaneWord* quotients, Lanes inverse) {
      GPUCRYPT_UNROLL
      for (std::size_t j = 0; j < Rows; ++j) {
        enter_column(j);
        Lanes::all(0).store(columns_ + j * kLimb);
        Lanes q = Lanes::all(0);
        add_low(q, sums_[j], inverse);
        q.store(quotients + j * kLimb);
        Lanes carry = carry_when_cleared(sums_[j]);
        add_high(carry, q, factors_[0]);
        GPUCRYPT_UNROLL
        for (std::size_t r = 1; r < Rows; ++r) add_low(sums_[j + r], q, factors_[r]);
        sums_[j + 1] = sums_[j + 1] + carry;
        GPUCRYPT_UNROLL
        for (std::size_t r = 1; r < Rows; ++r) add_high(sums_[j + r + 1], q, factors_[r]);
      }
      next_tile();
    }

    // Adds the factors times the limbs from y to end, and writes all columns back.
    GPUCRYPT_ALWAYS_INLINE void slide(const LaneWord* y, const LaneWord* end) {
      for (; y != end; y += kTile) {
        GPUCRYPT_UNROLL
        for (std::size_t j = 0; j < Rows; ++j) {
          enter_column(j);
          add_row(j, Lanes::load(y + j * kLimb), Rows);
          sums_[j].store(columns_ + j * kLimb);
        }
        next_tile();
      }
      GPUCRYPT_UNROLL
      for (std::size_t k = 0; k < Rows; ++k) sums_[k].store(columns_ + k * kLimb);
    }

   private:
    GPUCRYPT_ALWAYS_INLINE void enter_column(std::size_t j) {
      sums_[j + Rows] = Lanes::load(columns_ + (j + Rows) * kLimb);
    }

    // All low halves, then all high ones, so that no instruction waits for its neighbour.
    GPUCRYPT_ALWAYS_INLINE void add_row(std::size_t j, Lanes y, std::size_t factors) {
      GPUCRYPT_UNROLL
      for (std::size_t r = 0; r < Rows; ++r) {
        if (r < factors) add_low(sums_[j + r], factors_[r], y);
      }
      GPUCRYPT_UNROLL
      for (std::size_t r = 0; r < Rows; ++r) {
        if (r < factors) add_high(sums_[j + r + 1], factors_[r], y);
      }
    }

    GPUCRYPT_ALWAYS_INLINE void next_tile() {
      GPUCRYPT_UNROLL
      for (std::size_t k = 0; k < Rows; ++k) sums_[k] = sums_[k + Rows];
      columns_ += kTile;
    }

    LaneWord* columns_;
    Lanes factors_[Rows];
    Lanes sums_[2 * Rows];
  };

  GPUCRYPT_ALWAYS_INLINE static void double_and_add_squares(LaneWord* columns, const LaneWord* a) {
    GPUCRYPT_UNROLL
    for (std::size_t r = 0; r < Rows; ++r, a += kLimb, columns += 2 * kLimb) {
      const Lanes limb = Lanes::load(a);
      Lanes even = Lanes::load(columns) + Lanes::load(columns);
      Lanes odd = Lanes::load(columns + kLimb) + Lanes::load(columns + kLimb);
      add_low(even, limb, limb);
      add_high(odd, limb, limb);
      even.store(columns);
      odd.store(columns + kLimb);
    }
  }
};

}  // namespace gpucrypt::radix52
