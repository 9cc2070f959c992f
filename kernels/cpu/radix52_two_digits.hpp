// Products modulo m^2 on 52-bit limbs. The rows or tiles that suit one digit find each of the two.
#pragma once

#include <cstddef>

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
    kernel.prepare = nullptr;
    kernel.multiply = multiply;
    kernel.square = square;
    kernel.select = select;
    return {kernel, multiply_by_digit};
  }

 private:
  using OneDigit = Montgomery<Lanes>;
  static constexpr std::size_t kLimb = Lanes::kWidth;  // words in a limb

  using Halves = Karatsuba<Lanes, OneDigit::kTile>;

  static bool has_halves(const LaneShape& shape) {
    return shape.limbs > OneDigit::kLongestInRegisters && shape.limbs % (2 * OneDigit::kTile) == 0;
  }
  template <class Use>
  GPUCRYPT_ALWAYS_INLINE static void with_routines(const LaneShape& shape, const Use& use) {
    has_halves(shape) ? use(Halves{}) : OneDigit::with_routines(shape, use);
  }

  // One digit asks for 3 bits of room, and two for 8. After its scratch numbers comes one for z0, or for 2 x0.
  static LaneShape shape_for(std::size_t modulus_bits) {
    LaneShape shape = OneDigit::shape_for(modulus_bits + 5);
    shape.scratch = (has_halves(shape) ? Halves::kScratchNumbers : shape.scratch) + 1;
    return shape;
  }
  static std::size_t words_in(const LaneContext& context) { return context.shape.limbs * kLimb; }
  static LaneWord* spare(const LaneContext& context) {
    return context.scratch + (context.shape.scratch - 1) * words_in(context);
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
    LaneWord* first = spare(context);
    with_routines(context.shape, [&](auto routines) {
      routines.first_digit(context, first, a, b);
      routines.second_digit(context, out + words, a + words, b, a, b + words);
    });
    for (std::size_t k = 0; k < words; k += kLimb) Lanes::load(first + k).store(out + k);
  }

  static void multiply_by_digit(const LaneContext& context, LaneWord* out, const LaneWord* a, const LaneWord* b) {
    const std::size_t words = words_in(context);
    with_routines(context.shape, [&](auto routines) {
      routines.first_digit(context, out, a, b);
      routines.second_digit(context, out + words, a + words, b, nullptr, nullptr);
    });
  }

  // x0 is below R/2.
  static void square(const LaneContext& context, LaneWord* out, const LaneWord* a) {
    const std::size_t words = words_in(context);
    LaneWord* doubled = spare(context);
    Lanes carry = Lanes::all(0);
    for (std::size_t k = 0; k < words; k += kLimb) {
      const Lanes limb = Lanes::load(a + k) & Lanes::all(kLimbMask);
      (limb + limb + carry).store(doubled + k);
      carry = limb >> (kLimbBits - 1);
    }
    GPUCRYPT_ASSERT_AT_MOST(carry, Lanes::all(0));
    with_routines(context.shape, [&](auto routines) {
      routines.first_digit_of_square(context, out, a);
      routines.second_digit(context, out + words, a + words, doubled, nullptr, nullptr);
    });
  }
};

}  // namespace gpucrypt::radix52
