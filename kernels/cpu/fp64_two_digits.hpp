// Products modulo m^2 in double precision: two passes of fp64_montgomery.hpp, of which the second reads the quotient of
// the first, each block just before it writes its own there.
#pragma once

#include <cstddef>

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
    return {kernel, multiply_by_digit};
  }

 private:
  using OneDigit = Montgomery<Lanes>;
  static constexpr std::size_t kLimb = Lanes::kWidth;  // words in a limb

  // A column takes up to 3N products. Signed digits need two more bits of room. After the scratch numbers of one digit
  // comes z0, until x0 is no longer needed.
  static LaneShape shape_for(std::size_t modulus_bits) {
    for (unsigned bits = 49;; --bits) {
      const std::size_t limbs = limbs_in_blocks(modulus_bits + 8, bits);
      if (3 * limbs < std::size_t{1} << (53 - bits))
        return {.limbs = limbs, .limb_bits = bits, .scratch = OneDigit::kScratchNumbers + 1};
    }
  }
  static std::size_t words_in(const LaneShape& shape) { return shape.groups * shape.limbs * kLimb; }
  static LaneWord* first_digit(const LaneContext& context) {
    return context.scratch + OneDigit::kScratchNumbers * words_in(context.shape);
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
    const std::size_t words = words_in(context.shape);
    typename OneDigit::Reduction(context).run(sum, out + words);
    const LaneWord* first = first_digit(context);
    for (std::size_t k = 0; k < words; k += kLimb) Lanes::load(first + k).store(out + k);
  }

  static void multiply(const LaneContext& context, LaneWord* out, const LaneWord* a, const LaneWord* b) {
    const std::size_t words = words_in(context.shape);
    OneDigit::multiply(context, first_digit(context), a, b);
    finish(context, out, {context.scratch, {{a, b + words}, {a + words, b}}, 2});
  }

  static void multiply_by_digit(const LaneContext& context, LaneWord* out, const LaneWord* a, const LaneWord* b) {
    OneDigit::multiply(context, first_digit(context), a, b);
    finish(context, out, {context.scratch, {{a + words_in(context.shape), b}}, 1});
  }

  // The first pass leaves 2 x0 after its quotient.
  static void square(const LaneContext& context, LaneWord* out, const LaneWord* a) {
    const std::size_t words = words_in(context.shape);
    OneDigit::square(context, first_digit(context), a);
    finish(context, out, {context.scratch, {{context.scratch + words, a + words}}, 1});
  }
};

}  // namespace gpucrypt::fp64
