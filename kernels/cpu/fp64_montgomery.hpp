// Montgomery multiplication in double precision (fp64_columns.hpp), for any number of limbs N.
//
// The product and the multiple of m that clears its lower half are summed together, in blocks of 5 or 6 columns.
// Finding a column's quotient is a long chain of latencies, so that step alternates between register groups.
// Numbers are signed: for inputs of at most R/4 in size, a result is at most R/16 + m/2 and a little.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/cpu/fp64_columns.hpp"
#include "kernels/cpu/fp64_products.hpp"
#include "kernels/cpu/lane_kernel.hpp"
#include "kernels/cpu/select.hpp"

namespace gpucrypt::fp64 {

template <class Lanes>
class TwoDigits;

template <class Lanes>
class Montgomery {
 public:
  static constexpr LaneKernel kernel(const char* name, const LaneKernel* narrower = nullptr) {
    return {.name = name,
            .lanes = kLimb,
            .max_groups = kMaxGroups,
            .fewest_items = [](std::size_t modulus_bits) { return kLimb / 2 + (modulus_bits <= 512 ? 2 : 1); },
            .narrower = narrower,
            .shape_for = shape_for,
            .encode = encode,
            .decode = decode,
            .multiply = multiply,
            .square = square,
            .select = select_entry<Lanes, kNarrow>};
  }

 private:
  friend class TwoDigits<Lanes>;

  static constexpr std::size_t kLimb = Lanes::kWidth;  // words in a limb
  static constexpr std::size_t kMaxGroups = 2;
  // The quotients, a doubled copy, and the blocks that wait for their quotients.
  static constexpr std::size_t kScratchNumbers = 4;

  // A column takes up to 2N products, so W is the widest with 2N < 2^(53-W).
  static LaneShape shape_for(std::size_t modulus_bits) {
    for (unsigned bits = 49;; --bits) {
      const std::size_t limbs = limbs_in_blocks(modulus_bits, bits);
      if (2 * limbs < std::size_t{1} << (53 - bits))
        return {.limbs = limbs, .limb_bits = bits, .scratch = kScratchNumbers};
    }
  }

  static void encode(const LaneShape& shape, LaneWord* x) {
    constexpr double kTwoTo52 = 0x1p52;  // whose mantissa takes a digit as it is
    const Radix<Lanes> radix(shape.limb_bits);
    for (std::size_t group = 0; group < shape.groups; ++group) {
      Lanes carry = Lanes::all(0);
      for (std::size_t k = 0; k < shape.limbs; ++k, x += kLimb) {
        const Lanes digit = (Lanes::load(x) ^ Lanes::all(kTwoTo52)) - Lanes::all(kTwoTo52);
        const auto parts = radix.split(digit + carry);
        parts.limb.store(x);
        carry = parts.carry;
      }
    }
  }

  // Adds m, since x may be as low as -m/2. Splitting t - (2^W - 1) / 2 rounds the carry down, not to the nearest.
  static void decode(const LaneContext& context, LaneWord* x) {
    constexpr double kTwoTo52 = 0x1p52;
    const Radix<Lanes> radix(context.shape.limb_bits);
    const Lanes middle = Lanes::all(static_cast<double>((std::int64_t{1} << context.shape.limb_bits) - 1) / 2);
    const LaneWord* m = context.modulus;
    for (std::size_t group = 0; group < context.shape.groups; ++group) {
      Lanes carry = Lanes::all(0);
      for (std::size_t k = 0; k < context.shape.limbs; ++k, x += kLimb, m += kLimb) {
        const auto parts = radix.split(Lanes::load(x) + Lanes::load(m) + carry - middle);
        ((parts.limb + middle + Lanes::all(kTwoTo52)) ^ Lanes::all(kTwoTo52)).store(x);
        carry = parts.carry;
      }
    }
  }

  // One multiplication's way through its columns.
  class Reduction {
   public:
    explicit Reduction(const LaneContext& context)
        : radix_(context.shape.limb_bits),
          limbs_(context.shape.limbs),
          groups_(context.shape.groups),
          modulus_(context.modulus),
          inverse_(context.inverse),
          quotients_(context.scratch),
          waiting_(context.scratch + 2 * groups_ * limbs_ * kLimb) {}

    // `source` is like a Product. It may read from `out`: no block reads a limb that an earlier one wrote.
    template <class Source>
    GPUCRYPT_ALWAYS_INLINE void run(const Source& source, LaneWord* out) {
      for_each_block(limbs_, [&](auto width, std::size_t first) {
        for (std::size_t group = 0; group < groups_; ++group) sum_lower_block<width>(source, group, first);
        groups_ == 1 ? find_quotients<width, 1>(first) : find_quotients<width, kMaxGroups>(first);
      });
      for (std::size_t group = 0; group < groups_; ++group) {
        Lanes limb_carry = Lanes::all(0);
        for_each_block(limbs_, [&](auto width, std::size_t first) {
          finish_upper_block<width>(source, out, group, first, limb_carry);
        });
        GPUCRYPT_ASSERT_AT_MOST(limb_carry, Lanes::all(0));
      }
    }

   private:
    [[nodiscard]] std::size_t offset_of(std::size_t group) const { return group * limbs_ * kLimb; }

    // All but the products with the block's own quotients.
    template <std::size_t Width, class Source>
    GPUCRYPT_ALWAYS_INLINE void sum_lower_block(const Source& source, std::size_t group, std::size_t first) {
      const std::size_t offset = offset_of(group);
      Block<FloatSums, Lanes, Width> block(radix_.empty_column());
      source.add_lower(block, offset, first);
      block.add_rows(quotients_ + offset, modulus_ + offset + first * kLimb, first);
      LaneWord* words = waiting_ + 2 * group * Width * kLimb;
      GPUCRYPT_UNROLL
      for (std::size_t c = 0; c < Width; ++c) block[c].store(words + 2 * c * kLimb);
    }

    // Only the products with the newest quotient wait for it: the rest of a column is cut down to a limb meanwhile.
    template <std::size_t Width, std::size_t Groups>
    [[gnu::noinline]] void find_quotients(std::size_t first) {
      const Reduction self = *this;  // a copy, which the compiler need not reload after each store
      const Radix<Lanes>& radix = self.radix_;
      Lanes newest[Groups];
      Lanes early_carry[Groups];
      Lanes late_carry[Groups];
      GPUCRYPT_UNROLL
      for (std::size_t c = 0; c < Width; ++c) {
        GPUCRYPT_UNROLL
        for (std::size_t g = 0; g < Groups; ++g) {
          const LaneWord* m = self.modulus_ + self.offset_of(g);
          LaneWord* q = self.quotients_ + self.offset_of(g) + first * kLimb;
          auto column = Column<Lanes>::load(self.waiting_ + 2 * (g * Width + c) * kLimb);
          GPUCRYPT_UNROLL
          for (std::size_t r = 0; r + 1 < c; ++r) column.add_product(m + (c - r) * kLimb, Lanes::load(q + r * kLimb));
          const auto early = radix.split(column.low + (c == 0 ? carries_[g] : early_carry[g]));
          column.low = early.limb;
          if (c > 0) {
            column.low = column.low + late_carry[g];
            column.add_product(m + kLimb, newest[g]);
          }
          newest[g] = radix.low_product(column.low, Lanes::load(self.inverse_ + g * kLimb));  // |low| < 2^(W+1)
          newest[g].store(q + c * kLimb);
          late_carry[g] = radix.exact_carry(newest[g], Lanes::load(m), column.low);
          early_carry[g] = early.carry + radix.overflow(column);
          if (c + 1 == Width) carries_[g] = early_carry[g] + late_carry[g];
        }
      }
    }

    // A limb's carry goes to the next limb and no further, so the limbs do not wait for each other. The result is
    // below R/4, so the last one has no carry.
    template <std::size_t Width, class Source>
    GPUCRYPT_ALWAYS_INLINE void finish_upper_block(const Source& source, LaneWord* out, std::size_t group,
                                                   std::size_t first, Lanes& limb_carry) {
      const std::size_t offset = offset_of(group);
      Block<FloatSums, Lanes, Width> block(radix_.empty_column());
      source.add_upper(block, offset, limbs_, first);
      block.add_upper_product(quotients_ + offset, modulus_ + offset, limbs_, first, limbs_);
      out += offset + first * kLimb;
      Lanes overflow = carries_[group];
      GPUCRYPT_UNROLL
      for (std::size_t c = 0; c < Width; ++c) {
        const auto parts = radix_.split(block[c].low + overflow);
        GPUCRYPT_ASSERT_AT_MOST(parts.limb + limb_carry, radix_.largest_limb());
        (parts.limb + limb_carry).store(out + c * kLimb);
        limb_carry = parts.carry;
        overflow = radix_.overflow(block[c]);
      }
      carries_[group] = overflow;
    }

    Radix<Lanes> radix_;
    Lanes carries_[kMaxGroups] = {};  // into each group's next block
    std::size_t limbs_;
    std::size_t groups_;
    const LaneWord* modulus_;
    const LaneWord* inverse_;
    LaneWord* quotients_;
    LaneWord* waiting_;
  };

  static void multiply(const LaneContext& context, LaneWord* out, const LaneWord* a, const LaneWord* b) {
    Reduction(context).run(Product{a, b}, out);
  }

  static void square(const LaneContext& context, LaneWord* out, const LaneWord* a) {
    const std::size_t words = context.shape.groups * context.shape.limbs * kLimb;
    LaneWord* doubled = context.scratch + words;
    for (std::size_t k = 0; k < words; k += kLimb) (Lanes::load(a + k) + Lanes::load(a + k)).store(doubled + k);
    Reduction(context).run(Square{a, doubled}, out);
  }
};

}  // namespace gpucrypt::fp64
