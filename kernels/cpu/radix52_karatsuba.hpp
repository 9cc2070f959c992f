// The steps of radix52_two_digits.hpp, with one level of Karatsuba's method in each product of two numbers.
//
// Let B be the weight of a number's upper half. Then a b = a0 b0 (1 - B) + a1 b1 (B^2 - B) + (a0 + a1)(b0 + b1) B.
// The first two products go into the columns, one pass multiplies them by 1 - B, and the third is added on top.
#pragma once

#include <cstddef>

#include "kernels/cpu/radix52_tiles.hpp"

namespace gpucrypt::radix52 {

/// For a number of limbs N that is a multiple of 2 Rows, up to 120. Scratch memory has the columns, and four sums of
/// halves.
template <class Lanes, std::size_t Rows>
class Karatsuba {
 public:
  static void first_digit(const LaneContext& context, LaneWord* out, LaneWord* quotient, const LaneWord* a,
                          const LaneWord* b) {
    set_products<1, false>(context, {{a, b}}, nullptr);
    Columns::reduce(context, out, quotient);
  }

  // A square would save half as much, which its passes use up.
  static void first_digit_of_square(const LaneContext& context, LaneWord* out, LaneWord* quotient, const LaneWord* a) {
    Columns::set_square(context, a);
    Columns::reduce(context, out, quotient);
  }

  static void second_digit(const LaneContext& context, LaneWord* out, const LaneWord* quotient, const LaneWord* a,
                           const LaneWord* b, const LaneWord* c, const LaneWord* d) {
    c == nullptr ? set_products<1, true>(context, {{a, b}}, quotient)
                 : set_products<2, true>(context, {{a, b}, {c, d}}, quotient);
    Columns::reduce(context, out);
  }

 private:
  using Columns = Tiles<Lanes, Rows>;
  static constexpr std::size_t kLimb = Lanes::kWidth;  // words in a limb
  // Two products take at most 4N halves from a column. So that it stays positive, each borrows this from the next.
  static constexpr LaneWord kLoan = 512;

  // Returns the carry.
  GPUCRYPT_ALWAYS_INLINE static Lanes add_halves(LaneWord* sum, const LaneWord* x, std::size_t half) {
    Lanes carry = Lanes::all(0);
    for (std::size_t k = 0; k < half; k += kLimb) {
      const Lanes limb =
          (Lanes::load(x + k) & Lanes::all(kLimbMask)) + (Lanes::load(x + half + k) & Lanes::all(kLimbMask)) + carry;
      limb.store(sum + k);
      carry = carry_of(limb);
    }
    return carry;
  }

  template <std::size_t Count, bool AddsQuotient>
  static void set_products(const LaneContext& context, const LaneWord* const (&factors)[Count][2], const LaneWord* q) {
    const std::size_t half = context.shape.limbs / 2 * kLimb;
    LaneWord* const columns = context.scratch;
    const auto sum = [=](std::size_t term, std::size_t side) { return columns + (4 + 2 * term + side) * half; };
    Lanes carries[Count][2];
    GPUCRYPT_UNROLL
    for (std::size_t t = 0; t < Count; ++t) {
      carries[t][0] = add_halves(sum(t, 0), factors[t][0], half);
      Columns::add_product(columns, factors[t][0], factors[t][1], half);
      carries[t][1] = add_halves(sum(t, 1), factors[t][1], half);
      Columns::add_product(columns + 2 * half, factors[t][0] + half, factors[t][1] + half, half);
    }

    const Lanes loan = Lanes::all(kLoan * kLimbMask);
    for (std::size_t k = 0; k < half; k += kLimb) {
      const Lanes lowest = Lanes::load(columns + k);
      const Lanes middle = Lanes::load(columns + half + k) - Lanes::load(columns + 2 * half + k);
      Lanes second = loan + middle - lowest;
      Lanes third = loan - middle - Lanes::load(columns + 3 * half + k);
      GPUCRYPT_UNROLL
      for (std::size_t t = 0; t < Count; ++t) {
        add_low(third, carries[t][0], Lanes::load(sum(t, 1) + k));
        add_low(third, carries[t][1], Lanes::load(sum(t, 0) + k));
      }
      if constexpr (AddsQuotient) {
        (lowest + Lanes::load(q + k)).store(columns + k);
        second = second + Lanes::load(q + half + k);
      }
      second.store(columns + half + k);
      third.store(columns + 2 * half + k);
    }
    // The first of those columns owes nothing, and the one after them gets its carry before it is read.
    (Lanes::load(columns + half) + Lanes::all(kLoan)).store(columns + half);
    Lanes after = Lanes::load(columns + 3 * half) - Lanes::all(kLoan);
    GPUCRYPT_UNROLL
    for (std::size_t t = 0; t < Count; ++t) after = after + (carries[t][0] & carries[t][1]);
    after.store(columns + 3 * half);

    for (std::size_t t = 0; t < Count; ++t) Columns::add_product(columns + half, sum(t, 0), sum(t, 1), half);
  }
};

}  // namespace gpucrypt::radix52
