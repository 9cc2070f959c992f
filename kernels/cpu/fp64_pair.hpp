// The kernel for two items in doubles (fp64_columns.hpp), such as the halves of one RSA operation. A register holds two
// limbs of each, interleaved.
//
// As in radix51_pair.hpp, nothing waits for a Montgomery quotient: a product's upper limbs are folded back, each times
// its 2^(W j) mod m from a table, so R = 1. Every number and digit is secret.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/cpu/fp64_columns.hpp"
#include "kernels/cpu/lane_kernel.hpp"
#include "kernels/cpu/select.hpp"

namespace gpucrypt::fp64 {

inline constexpr std::size_t kPairItems = 2;

/// One item's number in signed integer limbs, for the few steps before and after a power. `Lanes` only keeps the copies
/// for different instruction sets apart.
template <class Lanes, std::size_t Limbs, unsigned W>
class SignedLimbs {
 public:
  /// x mod 2^W, from -2^(W-1) to below 2^(W-1).
  static std::int64_t low_limb(std::uint64_t x) { return static_cast<std::int64_t>(x << (64 - W)) >> (64 - W); }
  static LaneWord word_of(std::int64_t limb) { return __builtin_bit_cast(LaneWord, static_cast<double>(limb)); }
  static std::int64_t limb_of(LaneWord word) { return static_cast<std::int64_t>(__builtin_bit_cast(double, word)); }

  /// `words` points at the item's first, here and below.
  explicit SignedLimbs(const LaneWord* words) {
    for (std::size_t k = 0; k < Limbs; ++k) limbs_[k] = limb_of(words[k * kPairItems]);
  }

  void store(LaneWord* words, std::size_t count) const {
    for (std::size_t k = 0; k < count; ++k) words[k * kPairItems] = word_of(limbs_[k]);
  }

  /// The plain digits of the sum, which is not negative.
  void store_digits_plus(const SignedLimbs& other, LaneWord* words) const {
    std::int64_t sum = 0;
    for (std::size_t k = 0; k < Limbs; ++k, sum >>= W) {
      sum += limbs_[k] + other.limbs_[k];
      words[k * kPairItems] = static_cast<LaneWord>(sum) & ((LaneWord{1} << W) - 1);
    }
  }

  /// x = (x + q m) / 2^W, for the limb q that makes it an integer. So x shrinks towards m / 2 in size.
  void divide_by_radix(const SignedLimbs& m, LaneWord inverse) {
    __extension__ using Wide = __int128;
    const Wide q = low_limb(static_cast<std::uint64_t>(limbs_[0]) * static_cast<std::uint64_t>(limb_of(inverse)));
    Wide sum = (limbs_[0] + q * m.limbs_[0]) >> W;
    for (std::size_t k = 1; k < Limbs; ++k) {
      sum += limbs_[k] + q * m.limbs_[k];
      limbs_[k - 1] = low_limb(static_cast<std::uint64_t>(sum));
      sum = (sum - limbs_[k - 1]) >> W;
    }
    limbs_[Limbs - 1] = static_cast<std::int64_t>(sum);
  }

 private:
  std::int64_t limbs_[Limbs];
};

/// Numbers of N = K + 1 limbs of W bits, of which the lowest K stay where they are in a fold.
///
/// A column takes at most 2K products, with the fold's. A row of the table is about m / 2 in size at most, and
/// m < 2^kModulusBits. So a fold leaves less than 2^(W-2) in limb K, and a product has 2N limbs.
template <class Lanes, std::size_t K, unsigned W>
class Folding {
 public:
  static constexpr std::size_t kLimbs = K + 1;
  static constexpr std::size_t kModulusBits = K * W - 6;
  static constexpr LaneShape kShape = {.limbs = kLimbs, .limb_bits = W, .padding = 1, .scratch = K + 6};

  static void encode(std::size_t limbs, LaneWord* x) {
    for (std::size_t item = 0; item < kPairItems; ++item) {
      std::int64_t sum = 0;
      for (std::size_t k = item; k < limbs * kPairItems; k += kPairItems) {
        sum += static_cast<std::int64_t>(x[k]);
        const std::int64_t limb = Scalar::low_limb(static_cast<std::uint64_t>(sum));
        x[k] = Scalar::word_of(limb);
        sum = (sum - limb) >> W;
      }
    }
  }

  // Fills the table downwards from 2^(2N W) mod m. No table is kept between calls.
  static void prepare(const LaneContext& context) {
    const Scratch scratch(context);
    for (std::size_t item = 0; item < kPairItems; ++item) {
      const Scalar m(context.modulus + item);
      Scalar power(context.r_squared + item);
      for (std::size_t limb = 2 * kLimbs; limb-- > K;) {
        power.divide_by_radix(m, context.inverse[item]);
        power.store(scratch.rows + (limb - K) * kRowWords + item, K);
        if (limb == kLimbs) power.store(scratch.radix_to_the_n + item, K);
      }
    }
  }

  static void multiply(const LaneContext& context, LaneWord* out, const LaneWord* a, const LaneWord* b) {
    product<false>(context, out, a, b);
  }
  static void square(const LaneContext& context, LaneWord* out, const LaneWord* a) {
    product<true>(context, out, a, a);
  }

  // Multiplies by 2^(N W) and divides again, which leaves less than m in size, however short m is.
  static void decode(const LaneContext& context, LaneWord* x) {
    multiply(context, x, x, Scratch(context).radix_to_the_n);
    for (std::size_t item = 0; item < kPairItems; ++item) {
      const Scalar m(context.modulus + item);
      Scalar number(x + item);
      for (std::size_t limb = 0; limb < kLimbs; ++limb) number.divide_by_radix(m, context.inverse[item]);
      number.store_digits_plus(m, x + item);
    }
  }

  static void select(LaneWord* out, const LaneWord* table, std::size_t first, std::size_t end, const LaneWord* digits) {
    alignas(sizeof(Lanes)) LaneWord in_both_limbs[kWidth];
    Lanes::limb_in_all(digits).store(in_both_limbs);
    select_entry<Lanes, kWidestBlock>({.limbs = kRegisters, .limb_bits = W}, out, table, first, end, in_both_limbs);
  }

 private:
  using Scalar = SignedLimbs<Lanes, kLimbs, W>;

  static constexpr std::size_t kWidth = Lanes::kWidth;
  static constexpr std::size_t kKept = K / 2;           // registers
  static constexpr std::size_t kRegisters = kKept + 1;  // of a number
  static constexpr std::size_t kNumberWords = kRegisters * kWidth;
  static constexpr std::size_t kRowWords = kKept * kWidth;
  static constexpr std::size_t kWidestBlock = 6;  // registers of columns, whose sums fit 16 with the factors
  static_assert(kWidth == 2 * kPairItems && K % 2 == 0 && K + 2 <= 48 && 2 * K < std::size_t{1} << (53 - W));

  struct Scratch {
    GPUCRYPT_ALWAYS_INLINE explicit Scratch(const LaneContext& context) : x(context.scratch) {}

    LaneWord* x;                                          ///< one factor, doubled for a square, and then a limb higher
    LaneWord* y = x + 2 * kNumberWords;                   ///< the other, so that the result may take its place
    LaneWord* upper = y + kNumberWords;                   ///< a product's limbs from K - 2 on
    LaneWord* radix_to_the_n = upper + 2 * kNumberWords;  ///< 2^(N W) mod m
    LaneWord* rows = radix_to_the_n + kNumberWords;       ///< 2^(W j) mod m, for the K + 2 limbs j from K on
  };

  /// Turns one register of columns after another into limbs. A carry goes to the next limb and no further.
  class Carries {
   public:
    GPUCRYPT_ALWAYS_INLINE Lanes limbs_of(const Column<Lanes>& columns) {
      const Radix<Lanes> radix(W);
      const Lanes overflow = radix.overflow(columns);
      const auto parts = radix.split(columns.low + limb_up(overflow_, overflow));
      const Lanes limbs = parts.limb + limb_up(carry_, parts.carry);
      GPUCRYPT_ASSERT_AT_MOST(limbs, radix.largest_limb());
      overflow_ = overflow;
      carry_ = parts.carry;
      return limbs;
    }
    /// What is left for the next limb, and a zero above it.
    [[nodiscard]] GPUCRYPT_ALWAYS_INLINE Lanes rest() const { return limb_up(overflow_ + carry_, Lanes::all(0)); }

   private:
    Lanes overflow_ = Lanes::all(0);
    Lanes carry_ = Lanes::all(0);
  };

  /// Cuts the registers from First to End into even blocks, and calls visit<first, count>() for each.
  template <std::size_t First, std::size_t End, class Visit>
  GPUCRYPT_ALWAYS_INLINE static void for_each_block(const Visit& visit) {
    constexpr std::size_t kBlocks = (End - First + kWidestBlock - 1) / kWidestBlock;
    constexpr std::size_t kCount = (End - First + kBlocks - 1) / kBlocks;
    visit.template operator()<First, kCount>();
    if constexpr (kBlocks > 1) for_each_block<First + kCount, End>(visit);
  }

  // Whether register r of the columns takes a product with limb i of y. A square's diagonal comes apart.
  static constexpr bool takes(bool square, std::size_t r, std::size_t i) {
    return i < kLimbs && i / 2 <= r && r - i / 2 < kRegisters && (!square || i < r);
  }

  // Limbs 2 pair and 2 pair + 1 of y, for those registers of a block from First on that are `wanted`.
  template <std::size_t First, std::size_t Count, class Wanted>
  GPUCRYPT_ALWAYS_INLINE static void add_two_rows(FloatSums<Lanes, Count>& sums, const Scratch& scratch,
                                                  std::size_t pair, const Wanted& wanted) {
    GPUCRYPT_UNROLL
    for (std::size_t odd = 0; odd < 2; ++odd) {
      const Lanes factor = Lanes::limb_in_all(scratch.y + (2 * pair + odd) * kPairItems);
      GPUCRYPT_UNROLL
      for (std::size_t c = 0; c < Count; ++c) {
        if (wanted(First + c, 2 * pair + odd))
          sums.add_product(c, scratch.x + (odd * kRegisters + First + c - pair) * kWidth, factor);
      }
    }
  }

  // The product's columns in the registers from First on, of the block that lie below End.
  template <bool Square, std::size_t First, std::size_t End, std::size_t Count>
  GPUCRYPT_ALWAYS_INLINE static void add_product(FloatSums<Lanes, Count>& sums, const Scratch& scratch) {
    const auto wanted = [](std::size_t r, std::size_t i) { return r < End && takes(Square, r, i); };
    GPUCRYPT_UNROLL
    for (std::size_t pair = 0; pair < kRegisters; ++pair) add_two_rows<First>(sums, scratch, pair, wanted);
    if constexpr (Square) {
      // Limb r times the doubled limbs r and r + 1. Halving the first product is exact.
      const Lanes half_and_one = limb_up(Lanes::all(0.5), Lanes::all(1));
      GPUCRYPT_UNROLL
      for (std::size_t r = First; r < First + Count; ++r) {
        if (r >= End) continue;
        sums.add_product(r - First, scratch.x + (r % 2 * kRegisters + r - r / 2) * kWidth,
                         Lanes::limb_in_all(scratch.y + r * kPairItems) * half_and_one);
      }
    }
  }

  template <bool Square>
  [[gnu::noinline, gnu::flatten]] static void product(const LaneContext& context, LaneWord* out, const LaneWord* a,
                                                      const LaneWord* b) {
    const Scratch scratch(context);
    const Column<Lanes> empty = Radix<Lanes>(W).empty_column();
    Lanes below = Lanes::all(0);
    GPUCRYPT_UNROLL
    for (std::size_t k = 0; k < kNumberWords; k += kWidth) {
      const Lanes x = Square ? Lanes::load(a + k) + Lanes::load(a + k) : Lanes::load(a + k);
      Lanes::load(b + k).store(scratch.y + k);
      x.store(scratch.x + k);
      limb_up(below, x).store(scratch.x + kNumberWords + k);
      below = x;
    }

    // The upper columns come first, so that the lower ones hide the wait for their carries. They begin a register
    // below those that are folded, or the product's carry would overfill limb K.
    Carries upper;
    for_each_block<kKept - 1, K + 1>([&]<std::size_t First, std::size_t Count>() {
      FloatSums<Lanes, Count> sums(empty);
      add_product<Square, First, K + 1>(sums, scratch);
      GPUCRYPT_UNROLL
      for (std::size_t c = 0; c < Count; ++c)
        upper.limbs_of(sums[c]).store(scratch.upper + (First + c - (kKept - 1)) * kWidth);
    });
    GPUCRYPT_ASSERT_AT_MOST(upper.rest(), Lanes::all(0));

    Carries lower;
    for_each_block<0, kKept>([&]<std::size_t First, std::size_t Count>() {
      FloatSums<Lanes, Count> sums(empty);
      add_product<Square, First, kKept - 1>(sums, scratch);
      if (First + Count == kKept) sums.add_limb(Count - 1, scratch.upper);
#pragma GCC unroll 1
      for (std::size_t j = 0; j < K + 2; ++j) {
        const Lanes folded = Lanes::limb_in_all(scratch.upper + kWidth + j * kPairItems);
        const LaneWord* const row = scratch.rows + j * kRowWords + First * kWidth;
        GPUCRYPT_UNROLL
        for (std::size_t c = 0; c < Count; ++c) sums.add_product(c, row + c * kWidth, folded);
      }
      GPUCRYPT_UNROLL
      for (std::size_t c = 0; c < Count; ++c) lower.limbs_of(sums[c]).store(out + (First + c) * kWidth);
    });
    GPUCRYPT_ASSERT_AT_MOST(lower.rest(), Lanes::all(static_cast<double>(std::int64_t{1} << (W - 2))));
    lower.rest().store(out + kRowWords);
  }
};

template <class Lanes>
class Pair {
 public:
  static constexpr LaneKernel kernel(const char* name) {
    return {.name = name,
            .lanes = kPairItems,
            .max_groups = 1,
            .montgomery = false,
            .spreads_scan = true,
            .fewest_items = [](std::size_t modulus_bits) { return serves(modulus_bits) ? kPairItems : kPairItems + 1; },
            .fewest_products = 48,
            .shape_for = shape_for,
            .encode = encode,
            .decode = decode,
            .prepare = prepare,
            .multiply = multiply,
            .square = square,
            .select = select};
  }

 private:
  // For the primes of keys of 1024, 2048, 3072 and 4096 bits.
  using Tiny = Folding<Lanes, 12, 47>;
  using Short = Folding<Lanes, 22, 47>;
  using Middle = Folding<Lanes, 34, 46>;
  using Long = Folding<Lanes, 46, 46>;

  // A modulus that leaves much of its size empty is faster in scalar code.
  static bool serves(std::size_t modulus_bits) {
    const LaneShape shape = shape_for(modulus_bits);
    return modulus_bits <= Long::kModulusBits && 4 * modulus_bits >= 3 * shape.limbs * shape.limb_bits;
  }

  static LaneShape shape_for(std::size_t modulus_bits) {
    return modulus_bits <= Tiny::kModulusBits     ? Tiny::kShape
           : modulus_bits <= Short::kModulusBits  ? Short::kShape
           : modulus_bits <= Middle::kModulusBits ? Middle::kShape
                                                  : Long::kShape;
  }

  template <class Use>
  GPUCRYPT_ALWAYS_INLINE static void with_size(const LaneShape& shape, const Use& use) {
    if (shape.limbs == Tiny::kLimbs) return use(Tiny{});
    shape.limbs == Short::kLimbs ? use(Short{}) : shape.limbs == Middle::kLimbs ? use(Middle{}) : use(Long{});
  }

  // It also gets the inverse, which is one limb. Sizes with the same W encode alike.
  static void encode(const LaneShape& shape, LaneWord* x) {
    shape.limb_bits == Short::kShape.limb_bits ? Short::encode(shape.limbs, x) : Long::encode(shape.limbs, x);
  }
  static void decode(const LaneContext& context, LaneWord* x) {
    with_size(context.shape, [&](auto size) { size.decode(context, x); });
  }
  static void prepare(const LaneContext& context) {
    with_size(context.shape, [&](auto size) { size.prepare(context); });
  }
  static void multiply(const LaneContext& context, LaneWord* out, const LaneWord* a, const LaneWord* b) {
    with_size(context.shape, [&](auto size) { size.multiply(context, out, a, b); });
  }
  static void square(const LaneContext& context, LaneWord* out, const LaneWord* a) {
    with_size(context.shape, [&](auto size) { size.square(context, out, a); });
  }
  static void select(const LaneShape& shape, LaneWord* out, const LaneWord* table, std::size_t first, std::size_t end,
                     const LaneWord* digits) {
    with_size(shape, [&](auto size) { size.select(out, table, first, end, digits); });
  }
};

}  // namespace gpucrypt::fp64
