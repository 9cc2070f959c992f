// Products modulo m^2 on the tiles of radix52_tiles.hpp. The first reduction leaves its quotient in the columns that it
// cleared, which is just where the second digit's sum needs it.
#pragma once

#include <cstddef>

#include "kernels/cpu/radix52_montgomery.hpp"
#include "kernels/cpu/two_digit_kernel.hpp"

namespace gpucrypt::radix52 {

template <class Lanes>
class TwoDigits {
 public:
  static constexpr TwoDigitKernel kernel(const char* name) {
    LaneKernel kernel = Montgomery<Lanes>::kernel(name, nullptr);
    kernel.fewest_items = [](std::size_t /*modulus_bits*/) -> std::size_t { return 3; };
    kernel.shape_for = shape_for;
    kernel.decode = decode;
    kernel.prepare = nullptr;
    kernel.multiply = multiply;
    kernel.square = square;
    kernel.select = select;
    return {kernel, multiply_by_digit};
  }

 private:
  static constexpr std::size_t kLimb = Lanes::kWidth;  // words in a limb
  static constexpr std::size_t kTile = 10;
  static constexpr LaneKernel kOneDigit = Montgomery<Lanes>::kernel("", nullptr);
  using Columns = Tiles<Lanes, kTile>;

  // Scratch memory has 2N columns; then a tile's quotients, or 2 x1; and then z0, until x0 is no longer needed.
  static LaneShape shape_for(std::size_t modulus_bits) {
    constexpr std::size_t kTileBits = kTile * kLimbBits;
    return {.limbs = (modulus_bits + 8 + kTileBits - 1) / kTileBits * kTile, .limb_bits = kLimbBits, .scratch = 4};
  }
  static std::size_t words_in(const LaneContext& context) { return context.shape.limbs * kLimb; }

  static void decode(const LaneContext& context, LaneWord* x) {
    kOneDigit.decode(context, x);
    kOneDigit.decode(context, x + words_in(context));
  }

  static void select(const LaneShape& shape, LaneWord* out, const LaneWord* table, std::size_t first, std::size_t end,
                     const LaneWord* digits) {
    kOneDigit.select({.limbs = 2 * shape.limbs, .limb_bits = kLimbBits}, out, table, first, end, digits);
  }

  static void multiply(const LaneContext& context, LaneWord* out, const LaneWord* a, const LaneWord* b) {
    Columns::add_product(context, a, b);
    reduce_first_digit(context);
    Columns::add_product(context, a, b + words_in(context));
    Columns::add_product(context, a + words_in(context), b);
    reduce_second_digit(context, out);
  }

  static void multiply_by_digit(const LaneContext& context, LaneWord* out, const LaneWord* a, const LaneWord* b) {
    Columns::add_product(context, a, b);
    reduce_first_digit(context);
    Columns::add_product(context, a + words_in(context), b);
    reduce_second_digit(context, out);
  }

  // x1 is below R/2.
  static void square(const LaneContext& context, LaneWord* out, const LaneWord* a) {
    const std::size_t words = words_in(context);
    LaneWord* doubled = context.scratch + 2 * words;
    Lanes carry = Lanes::all(0);
    for (std::size_t k = 0; k < words; k += kLimb) {
      const Lanes limb = Lanes::load(a + words + k) & Lanes::all(kLimbMask);
      (limb + limb + carry).store(doubled + k);
      carry = limb >> (kLimbBits - 1);
    }
    GPUCRYPT_ASSERT_AT_MOST(carry, Lanes::all(0));
    Columns::set_square(context, a);
    reduce_first_digit(context);
    Columns::add_product(context, a, doubled);
    reduce_second_digit(context, out);
  }

  static void reduce_first_digit(const LaneContext& context) {
    Columns::reduce(context, context.scratch + 3 * words_in(context), /*keeps_quotient=*/true);
  }

  static void reduce_second_digit(const LaneContext& context, LaneWord* out) {
    const std::size_t words = words_in(context);
    const LaneWord* first = context.scratch + 3 * words;
    for (std::size_t k = 0; k < words; k += kTile * kLimb) {
      GPUCRYPT_UNROLL
      for (std::size_t r = 0; r < kTile; ++r) Lanes::load(first + k + r * kLimb).store(out + k + r * kLimb);
    }
    Columns::reduce(context, out + words);
  }
};

}  // namespace gpucrypt::radix52
