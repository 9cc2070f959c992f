// Montgomery multiplication with products in double precision and their sums in integers.
//
// Most Intel cores have two vector units for floating point, and a third for integers. A product here takes three
// floating-point operations and two integer ones, where fp64_montgomery.hpp needs four of the first kind. Limbs are
// also wider: unsigned, of 52 bits, and held as doubles. The order of the work is that file's.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>

#include "kernels/cpu/fp64_products.hpp"
#include "kernels/cpu/lane_kernel.hpp"
#include "kernels/cpu/select.hpp"

namespace gpucrypt::fp64 {

inline constexpr double kRadix = 0x1p52;
inline constexpr auto kBitsOfRadix = std::bit_cast<LaneWord>(kRadix);

// Let x * y = high * 2^52 + low, with |low| <= 2^51. Then h = fma(x, y, kHighOffset) is 2^104 + high * 2^52, and
// fma(x, y, kLowOffset - h) is low - 1.5 * 2^52. Each stays where a step of 1 in its bits is a step of 1 in high or
// low. Only h is rounded, and to the nearest, and no value is subnormal.
inline constexpr double kHighOffset = 0x1p104;
inline constexpr double kLowOffset = 0x1p104 - 0x1.8p52;
/// What a product adds to a sum beside its half, modulo 2^64. The second number is negative, so its bits are
/// subtracted.
inline constexpr auto kHighBias = std::bit_cast<LaneWord>(kHighOffset);
inline constexpr auto kLowBias = 0 - std::bit_cast<LaneWord>(-0x1.8p52);

/// The columns of a Block (fp64_products.hpp), and one more for the last one's high halves.
template <class Lanes, std::size_t Width>
class IntegerSums {
 public:
  GPUCRYPT_ALWAYS_INLINE IntegerSums() {
    GPUCRYPT_UNROLL
    for (Lanes& sum : sums_) sum = Lanes::all(0);
  }

  GPUCRYPT_ALWAYS_INLINE Lanes operator[](std::size_t c) const { return sums_[c]; }
  GPUCRYPT_ALWAYS_INLINE void add_product(std::size_t c, const LaneWord* x, Lanes y) {
    add_biased_halves(sums_[c], sums_[c + 1], x, y);
  }
  /// A doubled limb would be too wide.
  GPUCRYPT_ALWAYS_INLINE void end_cross_products() {
    GPUCRYPT_UNROLL
    for (Lanes& sum : sums_) sum = sum + sum;
  }

 private:
  Lanes sums_[Width + 1];
};

template <class Lanes>
class IntegerMontgomery {
 public:
  static constexpr LaneKernel kernel(const char* name) {
    return {.name = name,
            .lanes = kLimb,
            .max_groups = kMaxGroups,
            .fewest_items = [](std::size_t modulus_bits) { return kLimb / 2 + (modulus_bits <= 512 ? 2 : 1); },
            .shape_for = shape_for,
            .encode = encode,
            .decode = decode,
            .prepare = prepare,
            .multiply = [](const LaneContext& context, LaneWord* out, const LaneWord* a,
                           const LaneWord* b) { Reduction(context).run(Product{a, b}, out); },
            .square = [](const LaneContext& context, LaneWord* out,
                         const LaneWord* a) { Reduction(context).run(Square{a, a}, out); },
            .select = select_entry<Lanes, kNarrow>};
  }

 private:
  static constexpr std::size_t kLimb = Lanes::kWidth;  // words in a limb
  static constexpr std::size_t kMaxGroups = 2;
  static constexpr unsigned kLimbBits = 52;
  static constexpr LaneWord kLimbMask = (LaneWord{1} << kLimbBits) - 1;
  // A column lies between -N * 2^52 and 3N * 2^52, and AVX2 cannot shift a negative word. So each is raised by this,
  // which is enough for N < 1,024, and the next one is lowered by its carry.
  static constexpr LaneWord kRaise = LaneWord{1} << 62;

  // Scratch memory has the corrections of 2N columns, the quotients, and the blocks that wait for theirs.
  static LaneShape shape_for(std::size_t modulus_bits) {
    return {.limbs = limbs_in_blocks(modulus_bits, kLimbBits), .limb_bits = kLimbBits, .scratch = 5};
  }

  static void encode(const LaneShape& shape, LaneWord* x) {
    for (std::size_t k = 0; k < shape.groups * shape.limbs; ++k, x += kLimb) as_double(Lanes::load(x)).store(x);
  }

  static void decode(const LaneContext& context, LaneWord* x) {
    for (std::size_t k = 0; k < context.shape.groups * context.shape.limbs; ++k, x += kLimb)
      as_integer(Lanes::load(x)).store(x);
  }

  // A column's correction takes away its biases, and raises it. A lower column needs its value one product early: for
  // the quotient, which makes the last.
  static void prepare(const LaneContext& context) {
    const std::size_t limbs = context.shape.limbs;
    LaneWord from_below = 0;
    for (std::size_t k = 0; k < 2 * limbs; ++k) {
      const std::size_t products = 2 * std::min(k + 1, 2 * limbs - 1 - k);
      const LaneWord own = (products - (k < limbs ? 1 : 0)) * kLowBias;
      Lanes::all(kRaise - own - from_below).store(context.scratch + k * kLimb);
      from_below = products * kHighBias + (kRaise >> kLimbBits);
    }
  }

  // One multiplication's way through its columns. For inputs below 2m, the result is below 2m.
  class Reduction {
   public:
    explicit Reduction(const LaneContext& context)
        : limbs_(context.shape.limbs),
          groups_(context.shape.groups),
          modulus_(context.modulus),
          inverse_(context.inverse),
          corrections_(context.scratch),
          quotients_(context.scratch + 2 * limbs_ * kLimb),
          waiting_(quotients_ + offset_of(groups_)) {}

    // `source` is a Product or a Square. It may read from `out`: no block reads a limb that an earlier one wrote.
    template <class Source>
    GPUCRYPT_ALWAYS_INLINE void run(const Source& source, LaneWord* out) {
      for_each_block(limbs_, [&](auto width, std::size_t first) {
        for (std::size_t group = 0; group < groups_; ++group) sum_lower_block<width>(source, group, first);
        groups_ == 1 ? find_quotients<width, 1>(first) : find_quotients<width, kMaxGroups>(first);
      });
      for (std::size_t group = 0; group < groups_; ++group) {
        for_each_block(limbs_,
                       [&](auto width, std::size_t first) { finish_upper_block<width>(source, out, group, first); });
        GPUCRYPT_ASSERT_AT_MOST(carries_[group] ^ Lanes::all(kRaise >> kLimbBits), Lanes::all(0));  // only the raise
      }
    }

   private:
    [[nodiscard]] std::size_t offset_of(std::size_t group) const { return group * limbs_ * kLimb; }

    [[nodiscard]] GPUCRYPT_ALWAYS_INLINE Lanes limb_of(Lanes column) const {
      GPUCRYPT_ASSERT_AT_MOST(column + Lanes::all((limbs_ << kLimbBits) - kRaise), Lanes::all(4 * limbs_ << kLimbBits));
      return as_double(column & Lanes::all(kLimbMask));
    }

    // All but the products with the block's own quotients.
    template <std::size_t Width, class Source>
    GPUCRYPT_ALWAYS_INLINE void sum_lower_block(const Source& source, std::size_t group, std::size_t first) {
      const std::size_t offset = offset_of(group);
      Block<IntegerSums, Lanes, Width> block;
      source.add_lower(block, offset, first);
      block.add_rows(quotients_ + offset, modulus_ + offset + first * kLimb, first);
      LaneWord* words = waiting_ + group * (Width + 1) * kLimb;
      GPUCRYPT_UNROLL
      for (std::size_t c = 0; c <= Width; ++c) block[c].store(words + c * kLimb);
    }

    template <std::size_t Width, std::size_t Groups>
    [[gnu::noinline]] void find_quotients(std::size_t first) {
      const Reduction self = *this;  // a copy, which the compiler need not reload after each store
      Lanes newest[Groups];
      Lanes carry[Groups];
      GPUCRYPT_UNROLL
      for (std::size_t c = 0; c < Width; ++c) {
        GPUCRYPT_UNROLL
        for (std::size_t g = 0; g < Groups; ++g) {
          const LaneWord* m = self.modulus_ + self.offset_of(g);
          const LaneWord* waiting = self.waiting_ + (g * (Width + 1) + c) * kLimb;
          LaneWord* q = self.quotients_ + self.offset_of(g) + first * kLimb;
          Lanes column = Lanes::load(waiting) + Lanes::load(self.corrections_ + (first + c) * kLimb);
          Lanes next = c + 1 == Width ? Lanes::load(waiting + kLimb) : Lanes::all(0);
          GPUCRYPT_UNROLL
          for (std::size_t r = 0; r < c; ++r)
            add_biased_halves(column, next, m + (c - r) * kLimb, r + 1 == c ? newest[g] : Lanes::load(q + r * kLimb));
          column = column + (c == 0 ? carries_[g] : carry[g]);

          Lanes quotient = Lanes::all(0 - kLowBias);
          Lanes unused = Lanes::all(0);
          add_biased_halves(quotient, unused, self.inverse_ + g * kLimb, self.limb_of(column));
          newest[g] = as_double(quotient & Lanes::all(kLimbMask));
          newest[g].store(q + c * kLimb);

          column = column + Lanes::all(0 - kLowBias);
          add_biased_halves(column, next, m, newest[g]);
          GPUCRYPT_ASSERT_AT_MOST(column & Lanes::all(kLimbMask), Lanes::all(0));
          carry[g] = next + carry_of(column);
          if (c + 1 == Width) carries_[g] = carry[g];
        }
      }
    }

    template <std::size_t Width, class Source>
    GPUCRYPT_ALWAYS_INLINE void finish_upper_block(const Source& source, LaneWord* out, std::size_t group,
                                                   std::size_t first) {
      const std::size_t offset = offset_of(group);
      Block<IntegerSums, Lanes, Width> block;
      source.add_upper(block, offset, limbs_, first);
      block.add_upper_product(quotients_ + offset, modulus_ + offset, limbs_, first, limbs_);
      out += offset + first * kLimb;
      const LaneWord* corrections = corrections_ + (limbs_ + first) * kLimb;
      Lanes carry = carries_[group];
      GPUCRYPT_UNROLL
      for (std::size_t c = 0; c < Width; ++c) {
        const Lanes column = block[c] + Lanes::load(corrections + c * kLimb) + carry;
        limb_of(column).store(out + c * kLimb);
        carry = carry_of(column);
      }
      carries_[group] = carry + block[Width];
    }

    Lanes carries_[kMaxGroups] = {};  // into each group's next block
    std::size_t limbs_;
    std::size_t groups_;
    const LaneWord* modulus_;
    const LaneWord* inverse_;
    const LaneWord* corrections_;
    LaneWord* quotients_;
    LaneWord* waiting_;
  };
};

}  // namespace gpucrypt::fp64
