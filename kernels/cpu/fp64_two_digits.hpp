// Products modulo m^2 in double precision: two passes of fp64_montgomery.hpp, of which the second reads the quotient of
// the first, each block just before it writes its own there.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/cpu/fp64_montgomery.hpp"
#include "kernels/cpu/two_digit_kernel.hpp"

namespace gpucrypt::fp64 {

template <class Lanes>
class TwoDigits {
 public:
  static constexpr TwoDigitKernel kernel(const char* name) {
    LaneKernel kernel = OneDigit::kernel(name);
    kernel.shape_for = shape_for;
    kernel.decode = decode;
    kernel.multiply = multiply;
    kernel.square = square;
    kernel.select = select;
    return {kernel, OneDigit::multiply, multiply_by_digits, square_and_select};
  }

 private:
  using OneDigit = Montgomery<Lanes>;
  static constexpr std::size_t kLimb = Lanes::kWidth;  // words in a limb

  // The numbers in scratch memory, after those of one digit. z0 waits there until x0 is no longer needed.
  enum Scratch : std::uint8_t {
    kFirst = OneDigit::kScratchNumbers,
    kQuotient,
    kFactor,
    kFactorsQuotient,
    kZero,
    kScratchNumbers
  };

  // A column takes up to 3N products. Signed digits need two more bits of room.
  static LaneShape shape_for(std::size_t modulus_bits) {
    for (unsigned bits = 49;; --bits) {
      const std::size_t limbs = limbs_in_blocks(modulus_bits + 8, bits);
      if (3 * limbs < std::size_t{1} << (53 - bits))
        return {.limbs = limbs, .limb_bits = bits, .scratch = kScratchNumbers};
    }
  }
  static std::size_t words_in(const LaneShape& shape) { return shape.groups * shape.limbs * kLimb; }
  static LaneWord* at(const LaneContext& context, Scratch number) {
    return context.scratch + number * words_in(context.shape);
  }
  static void copy(const LaneContext& context, LaneWord* out, const LaneWord* x) {
    for (std::size_t k = 0, words = words_in(context.shape); k < words; k += kLimb) Lanes::load(x + k).store(out + k);
  }

  static void decode(const LaneContext& context, LaneWord* x) {
    LaneWord* second = x + words_in(context.shape);
    for (std::size_t group = 0; group < context.shape.groups; ++group) {
      LaneWord* lowest = second + group * context.shape.limbs * kLimb;
      (Lanes::load(lowest) + Lanes::all(1)).store(lowest);
    }
    OneDigit::decode(context, x);
    OneDigit::decode(context, second);
  }

  // A pair lies as one number of twice as many groups does.
  static void select(const LaneShape& shape, LaneWord* out, const LaneWord* table, std::size_t first, std::size_t end,
                     const LaneWord* digits) {
    alignas(64) LaneWord twice[2 * OneDigit::kMaxGroups * kLimb];
    for (std::size_t group = 0; group < 2 * shape.groups; ++group)
      Lanes::load(digits + group % shape.groups * kLimb).store(twice + group * kLimb);
    const LaneShape pair{.limbs = shape.limbs, .limb_bits = shape.limb_bits, .groups = 2 * shape.groups};
    select_entry<Lanes, kNarrow>(pair, out, table, first, end, twice);
  }

  // The quotient and one or two products, as a source of blocks.
  struct CrossSum {
    const LaneWord* quotient;
    Product terms[2];
    std::size_t count;

    template <class AnyBlock>
    GPUCRYPT_ALWAYS_INLINE void add_lower(AnyBlock& block, std::size_t offset, std::size_t first) const {
      GPUCRYPT_UNROLL
      for (std::size_t c = 0; c < AnyBlock::kWidth; ++c) block.add_limb(c, quotient + offset + (first + c) * kLimb);
      for (const Product* term = terms; term != terms + count; ++term) term->add_lower(block, offset, first);
    }
    template <class AnyBlock>
    GPUCRYPT_ALWAYS_INLINE void add_upper(AnyBlock& block, std::size_t offset, std::size_t limbs,
                                          std::size_t first) const {
      for (const Product* term = terms; term != terms + count; ++term) term->add_upper(block, offset, limbs, first);
    }
  };

  [[gnu::noinline]] static void finish(const LaneContext& context, LaneWord* out, const CrossSum& sum) {
    typename OneDigit::Reduction(context).run(sum, out + words_in(context.shape));
    copy(context, out, at(context, kFirst));
  }

  static void multiply(const LaneContext& context, LaneWord* out, const LaneWord* a, const LaneWord* b) {
    const std::size_t words = words_in(context.shape);
    OneDigit::multiply(context, at(context, kFirst), a, b);
    finish(context, out, {context.scratch, {{a, b + words}, {a + words, b}}, 2});
  }

  // In this form the quotient is added after the reduction. The top limb keeps its carry, and so may pass the usual
  // bound by 1%, for which a column has room.
  static void multiply_by_digits(const LaneContext& context, LaneWord* x, const LaneWord* a, const LaneWord* b) {
    LaneWord* factor = at(context, kFactor);
    LaneWord* second = x + words_in(context.shape);
    OneDigit::multiply(context, factor, a, b);
    copy(context, at(context, kFactorsQuotient), context.scratch);
    OneDigit::multiply(context, at(context, kFirst), x, factor);
    copy(context, at(context, kQuotient), context.scratch);
    finish(context, x, {at(context, kZero), {{second, factor}, {x, at(context, kFactorsQuotient)}}, 2});

    const Radix<Lanes> radix(context.shape.limb_bits);
    const LaneWord* quotient = at(context, kQuotient);
    for (std::size_t group = 0; group < context.shape.groups; ++group) {
      Lanes carry = Lanes::all(0);
      for (std::size_t left = context.shape.limbs; left-- > 0; second += kLimb, quotient += kLimb) {
        const Lanes sum = Lanes::load(second) + Lanes::load(quotient);
        const auto parts = radix.split(sum);
        const Lanes limb = (left == 0 ? sum : parts.limb) + carry;
        GPUCRYPT_ASSERT_AT_MOST(limb, radix.largest_limb() * Lanes::all(1.01));
        limb.store(second);
        carry = parts.carry;
      }
    }
  }

  // The first pass leaves 2 x0 after its quotient.
  static void square(const LaneContext& context, LaneWord* out, const LaneWord* a) {
    const std::size_t words = words_in(context.shape);
    OneDigit::square(context, at(context, kFirst), a);
    finish(context, out, {context.scratch, {{context.scratch + words, a + words}}, 1});
  }

  static void square_and_select(const LaneContext& context, LaneWord* x, unsigned times, LaneWord* out,
                                const LaneWord* table, std::size_t entries, const LaneWord* digits) {
    select(context.shape, out, table, 0, entries, digits);
    for (; times > 0; --times) square(context, x, x);
  }
};

}  // namespace gpucrypt::fp64
