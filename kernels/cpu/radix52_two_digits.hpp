// Products modulo m^2 on 52-bit limbs. The rows or tiles that suit one digit find each of the two.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/cpu/radix52_karatsuba.hpp"
#include "kernels/cpu/radix52_montgomery.hpp"
#include "kernels/cpu/two_digit_kernel.hpp"

namespace gpucrypt::radix52 {

template <class Lanes>
class TwoDigits {
 public:
  static constexpr TwoDigitKernel kernel(const char* name) {
    LaneKernel kernel = OneDigit::kernel(name, nullptr);
    kernel.fewest_items = [](std::size_t /*modulus_bits*/) -> std::size_t { return 3; };
    kernel.shape_for = shape_for;
    kernel.decode = decode;
    kernel.prepare = prepare;
    kernel.multiply = multiply;
    kernel.square = square;
    kernel.select = select;
    return {kernel, OneDigit::multiply, multiply_by_digits, square_and_select};
  }

 private:
  using OneDigit = Montgomery<Lanes>;
  static constexpr std::size_t kLimb = Lanes::kWidth;  // words in a limb

  // The numbers in scratch memory, after the four that the routines use.
  enum Scratch : std::uint8_t { kQuotient = 4, kSpare, kFactor, kFactorsQuotient, kZero, kHalfOfR, kScratchNumbers };

  // The routines have three steps, of which the first two keep their quotient:
  //   first_digit(context, out, quotient, a, b)
  //   first_digit_of_square(context, out, quotient, a)
  //   second_digit(context, out, quotient, a, b, c, d)     reduces quotient + a b + c d. c may be null.
  template <class Use>
  GPUCRYPT_ALWAYS_INLINE static void with_routines(const LaneShape& shape, const Use& use) {
    const bool has_halves = shape.limbs > OneDigit::kLongestInRegisters && shape.limbs % (2 * OneDigit::kTile) == 0;
    has_halves ? use(Karatsuba<Lanes, OneDigit::kTile>{}) : OneDigit::with_routines(shape, use);
  }

  // One digit asks for 3 bits of room, and two for 8.
  static LaneShape shape_for(std::size_t modulus_bits) {
    LaneShape shape = OneDigit::shape_for(modulus_bits + 5);
    shape.scratch = kScratchNumbers;
    return shape;
  }
  static std::size_t words_in(const LaneContext& context) { return context.shape.limbs * kLimb; }
  static LaneWord* at(const LaneContext& context, Scratch number) {
    return context.scratch + number * words_in(context);
  }

  // R/2 mod m, below 2m.
  static void prepare(const LaneContext& context) {
    LaneWord* half = at(context, kHalfOfR);
    LaneWord* one = at(context, kSpare);
    Lanes::all(LaneWord{1} << (kLimbBits - 1)).store(half + words_in(context) - kLimb);
    Lanes::all(1).store(one);
    OneDigit::multiply(context, half, half, context.r_squared);
    OneDigit::multiply(context, half, half, one);
  }

  static void decode(const LaneContext& context, LaneWord* x) {
    OneDigit::decode(context, x);
    OneDigit::decode(context, x + words_in(context));
  }

  static void select(const LaneShape& shape, LaneWord* out, const LaneWord* table, std::size_t first, std::size_t end,
                     const LaneWord* digits) {
    OneDigit::select({.limbs = 2 * shape.limbs, .limb_bits = kLimbBits}, out, table, first, end, digits);
  }

  static void multiply(const LaneContext& context, LaneWord* out, const LaneWord* a, const LaneWord* b) {
    const std::size_t words = words_in(context);
    LaneWord* first = at(context, kSpare);
    LaneWord* quotient = at(context, kQuotient);
    with_routines(context.shape, [&](auto routines) {
      routines.first_digit(context, first, quotient, a, b);
      routines.second_digit(context, out + words, quotient, a + words, b, a, b + words);
    });
    for (std::size_t k = 0; k < words; k += kLimb) Lanes::load(first + k).store(out + k);
  }

  // In this form the quotient is added after the reduction. So that the sum fits, its top bit counts as R/2 mod m.
  static void multiply_by_digits(const LaneContext& context, LaneWord* x, const LaneWord* a, const LaneWord* b) {
    const std::size_t words = words_in(context);
    LaneWord* first = at(context, kSpare);
    LaneWord* second = x + words;
    LaneWord* quotient = at(context, kQuotient);
    with_routines(context.shape, [&](auto routines) {
      LaneWord* factor = at(context, kFactor);
      routines.first_digit(context, factor, at(context, kFactorsQuotient), a, b);
      routines.first_digit(context, first, quotient, x, factor);
      routines.second_digit(context, second, at(context, kZero), second, factor, x, at(context, kFactorsQuotient));
    });
    LaneWord* top = quotient + words - kLimb;
    const Lanes top_bit = Lanes::load(top) >> (kLimbBits - 1);
    (Lanes::load(top) & Lanes::all(kLimbMask >> 1)).store(top);
    const LaneWord* half = at(context, kHalfOfR);
    Lanes carry = Lanes::all(0);
    for (std::size_t k = 0; k < words; k += kLimb) {
      Lanes sum = (Lanes::load(second + k) & Lanes::all(kLimbMask)) + Lanes::load(quotient + k);
      add_low(sum, top_bit, Lanes::load(half + k));
      sum = sum + carry;
      sum.store(second + k);
      carry = carry_of(sum);
      Lanes::load(first + k).store(x + k);
    }
    GPUCRYPT_ASSERT_AT_MOST(carry, Lanes::all(0));
  }

  // Returns 2 x0, which is below R.
  static const LaneWord* doubled(const LaneContext& context, const LaneWord* x) {
    LaneWord* twice = at(context, kSpare);
    Lanes carry = Lanes::all(0);
    for (std::size_t k = 0, words = words_in(context); k < words; k += kLimb) {
      const Lanes limb = Lanes::load(x + k) & Lanes::all(kLimbMask);
      (limb + limb + carry).store(twice + k);
      carry = limb >> (kLimbBits - 1);
    }
    GPUCRYPT_ASSERT_AT_MOST(carry, Lanes::all(0));
    return twice;
  }

  static void square(const LaneContext& context, LaneWord* out, const LaneWord* a) {
    const std::size_t words = words_in(context);
    const LaneWord* twice = doubled(context, a);
    LaneWord* quotient = at(context, kQuotient);
    with_routines(context.shape, [&](auto routines) {
      routines.first_digit_of_square(context, out, quotient, a);
      routines.second_digit(context, out + words, quotient, a + words, twice, nullptr, nullptr);
    });
  }

  // At 1024 bits a scan of its own would take an eighth of a power, as the table outgrows the first-level cache. So
  // there each square scans some entries, two limbs after each row, while the multipliers are busy.
  static void square_and_select(const LaneContext& context, LaneWord* x, unsigned times, LaneWord* out,
                                const LaneWord* table, std::size_t entries, const LaneWord* digits) {
    constexpr std::size_t kWords = OneDigit::kLongestInRegisters * kLimb;
    using Routines = Rows<Lanes, OneDigit::kLongestInRegisters>;
    if (words_in(context) != kWords) {
      select(context.shape, out, table, 0, entries, digits);
      for (; times > 0; --times) square(context, x, x);
      return;
    }
    LaneWord* quotient = at(context, kQuotient);
    for (std::size_t first = 0; times > 0; --times) {
      const std::size_t end = first + 2 * (((entries - first) / 2 + times - 1) / times);
      const auto scan = [=](std::size_t k) __attribute__((always_inline)) {
        select_by_pairs<2>(out + 2 * k, table + 2 * k, 2 * kWords, first, end, Lanes::load(digits));
      };
      const LaneWord* twice = doubled(context, x);
      Routines::first_digit_of_square(context, x, quotient, x);
      Routines::second_digit(context, x + kWords, quotient, x + kWords, twice, nullptr, nullptr, scan);
      first = end;
    }
  }
};

}  // namespace gpucrypt::radix52
