// The kernel for two items, such as the halves of one RSA operation. A register holds four limbs of each, interleaved.
//
// So few items cannot hide a chain of latencies, and this kernel has none:
// - There is no Montgomery quotient. A product's upper limbs are folded back, each times its 2^(51 j) mod m from a
//   table, so R = 1.
// - No carry ripples. Limbs are 51 bits apart and a multiply reads 52, so one step of all carries at once is enough.
//   The high half of a product then counts twice in the next column.
#pragma once

#include <cstddef>

#include "kernels/cpu/lane_kernel.hpp"
#include "kernels/cpu/select.hpp"

namespace gpucrypt::radix51 {

inline constexpr unsigned kLimbBits = 51;
inline constexpr LaneWord kLimbMask = (LaneWord{1} << kLimbBits) - 1;
inline constexpr std::size_t kItems = 2;

/// Numbers of N = 4 Kept + 2 limbs, of which the lowest Kept registers stay where they are in a fold.
///
/// A column takes at most 2N + 2 low halves and as many doubled high ones, so it is below 2^61 for N <= 42, and a limb
/// is below 2^51 + 2^10. With m < 2^kModulusBits, a fold gives less than (N + 1) * 2^(51 + kModulusBits). That is below
/// 2^(51 N - 25.5), so a product has 2N - 1 limbs.
template <class Lanes, std::size_t Kept>
class Folding {
 public:
  static constexpr std::size_t kLimbs = 4 * Kept + 2;
  static constexpr std::size_t kModulusBits = (kLimbs - 1) * kLimbBits - 31;
  static constexpr LaneShape kShape = {.limbs = kLimbs, .limb_bits = kLimbBits, .padding = 2, .scratch = kLimbs + 3};

  // Fills the table downwards from 2^(51 * 2N) mod m. That takes as long as a few products, so no table is kept
  // between calls.
  static void prepare(const LaneContext& context) {
    const Scratch scratch(context);
    Number::filled(0).store(scratch.tops);
    scratch.tops[0] = scratch.tops[1] = 1;  // limb 4 Kept is not folded, and this brings it into the sum
    Number power = Number::load(context.r_squared);
    for (std::size_t limb = 2 * kLimbs; limb-- > kFirstFolded;) {
      power = divided_by_radix(context, power);
      if (limb == 2 * kLimbs - 1) continue;
      if (limb == kLimbs) power.store(scratch.radix_to_the_n);
      LaneWord* const row = scratch.rows + (limb - kFirstFolded) * kRowWords;
      GPUCRYPT_UNROLL
      for (std::size_t r = 0; r < Kept; ++r) power.part[r].store(row + r * kWidth);
      power.part[Kept].store_first_limb(scratch.tops + (limb - 4 * Kept) * kItems);
    }
  }

  static void multiply(const LaneContext& context, LaneWord* out, const LaneWord* a, const LaneWord* b) {
    product<false>(context, out, a, b);
  }
  static void square(const LaneContext& context, LaneWord* out, const LaneWord* a) {
    product<true>(context, out, a, a);
  }

  // Multiplies by 2^(51 N) and divides again, which leaves at most m, however short m is.
  static void decode(const LaneContext& context, LaneWord* x) {
    multiply(context, x, x, Scratch(context).radix_to_the_n);
    Number number = Number::load(x);
    for (std::size_t limb = 0; limb < kLimbs; ++limb) number = divided_by_radix(context, number);
    number.store(x);
    for (std::size_t k = 0; k + kItems < kLimbs * kItems; ++k) {
      x[k + kItems] += x[k] >> kLimbBits;
      x[k] &= kLimbMask;
    }
  }

  static void select(LaneWord* out, const LaneWord* table, std::size_t first, std::size_t end, const LaneWord* digits) {
    select_by_pairs<Kept + 1>(out, table, kNumberWords, first, end, Lanes::limb_in_all(digits));
  }

 private:
  static constexpr std::size_t kWidth = Lanes::kWidth;
  static constexpr std::size_t kNumberWords = (Kept + 1) * kWidth;
  static constexpr std::size_t kRowWords = Kept * kWidth;
  static constexpr std::size_t kFirstFolded = 4 * Kept + 1;
  static constexpr std::size_t kRegisters = 32;
  static constexpr LaneWord kLargestColumn = (LaneWord{1} << 61) - 1;
  static constexpr LaneWord kLargestLimb = kLimbMask + (1 << 10);
  static_assert(kWidth == 4 * kItems && kLimbs <= 42);

  template <std::size_t Count>
  struct Registers {
    GPUCRYPT_ALWAYS_INLINE static Registers filled(LaneWord word) {
      Registers x;
      GPUCRYPT_UNROLL
      for (std::size_t r = 0; r < Count; ++r) x.part[r] = Lanes::all(word);
      return x;
    }
    GPUCRYPT_ALWAYS_INLINE static Registers load(const LaneWord* words) {
      Registers x;
      GPUCRYPT_UNROLL
      for (std::size_t r = 0; r < Count; ++r) x.part[r] = Lanes::load(words + r * kWidth);
      return x;
    }
    GPUCRYPT_ALWAYS_INLINE void store(LaneWord* words) const {
      GPUCRYPT_UNROLL
      for (std::size_t r = 0; r < Count; ++r) part[r].store(words + r * kWidth);
    }
    /// Zero outside the number, also for an index of 0 - 1.
    GPUCRYPT_ALWAYS_INLINE Lanes operator[](std::size_t r) const { return r < Count ? part[r] : Lanes::all(0); }

    Lanes part[Count];
  };
  using Number = Registers<Kept + 1>;

  /// Sums of the halves of products. A high half lies in the lane of its low one.
  template <std::size_t Count>
  struct Columns {
    /// Register r of the sum, which ends one limb after the columns.
    [[nodiscard]] GPUCRYPT_ALWAYS_INLINE Lanes joined(std::size_t r) const {
      const Lanes moved = limbs_up(high[r - 1], high[r], 1);
      return low[r] + moved + moved;
    }

    Registers<Count> low = Registers<Count>::filled(0);
    Registers<Count> high = Registers<Count>::filled(0);
  };

  struct Scratch {
    GPUCRYPT_ALWAYS_INLINE explicit Scratch(const LaneContext& context) : upper(context.scratch) {}

    LaneWord* upper;                                 ///< a product's limbs from 4 Kept on
    LaneWord* tops = upper + kNumberWords;           ///< for each of `upper`, the limb that its row has no room for
    LaneWord* radix_to_the_n = tops + kNumberWords;  ///< 2^(51 N) mod m
    LaneWord* rows = radix_to_the_n + kNumberWords;  ///< 2^(51 j) mod m, for N limbs j from kFirstFolded on
  };

  GPUCRYPT_ALWAYS_INLINE static Number carried(const Number& x) {
    Number result;
    Lanes below = Lanes::all(0);
    GPUCRYPT_UNROLL
    for (std::size_t r = 0; r <= Kept; ++r) {
      GPUCRYPT_ASSERT_AT_MOST(x.part[r], Lanes::all(kLargestColumn));
      const Lanes carries = x.part[r] >> kLimbBits;
      result.part[r] = (x.part[r] & Lanes::all(kLimbMask)) + limbs_up(below, carries, 1);
      GPUCRYPT_ASSERT_AT_MOST(result.part[r], Lanes::all(kLargestLimb));
      below = carries;
    }
    GPUCRYPT_ASSERT_AT_MOST(keep_lanes(below, 0xc0), Lanes::all(0));
    return result;
  }

  // (x + q * m) / 2^51, for the q < 2^51 that makes it an integer. It is below m if x is.
  GPUCRYPT_ALWAYS_INLINE static Number divided_by_radix(const LaneContext& context, const Number& x) {
    Lanes q = Lanes::all(0);
    add_low(q, pick_limbs<0, 0, 0, 0>(x.part[0], x.part[0]), Lanes::limb_in_all(context.inverse));
    q = q & Lanes::all(kLimbMask);
    Columns<Kept + 1> sums{.low = x};
    GPUCRYPT_UNROLL
    for (std::size_t r = 0; r <= Kept; ++r) {
      const Lanes m = Lanes::load(context.modulus + r * kWidth);
      add_low(sums.low.part[r], q, m);
      add_high(sums.high.part[r], q, m);
    }
    Number result;
    GPUCRYPT_UNROLL
    for (std::size_t r = 0; r <= Kept; ++r)
      result.part[r] = limbs_up(sums.low[r], sums.low[r + 1], 3) + (sums.high[r] + sums.high[r]);
    result.part[0] = result.part[0] + keep_lanes(sums.low[0] >> kLimbBits, 0x03);
    return carried(result);
  }

  // The lanes of the register from `column` on that take a product with limb i, or 0 if none does. A square has each
  // product of two different limbs once. Lanes beyond the ends of the other factor hold zeros, and may take part.
  static constexpr unsigned lanes_for(bool square, std::size_t column, std::size_t i) {
    if (i >= kLimbs || column + 3 < i || column >= i + kLimbs) return 0;
    if (square && (i + 1 == kLimbs || column + 3 <= 2 * i)) return 0;
    return !square || column > 2 * i ? 0xff : 0xff << kItems * (2 * i - column + 1) & 0xff;
  }

  // Register r of x, `limbs` higher. On Intel's cores a shuffle would take a multiplier's turn, and a load does not.
  GPUCRYPT_ALWAYS_INLINE static Lanes shifted(const LaneWord* x, std::size_t r, std::size_t limbs) {
    if (r == 0 && limbs > 0) return limbs_up(Lanes::all(0), Lanes::load(x), limbs);
    if (r > Kept) return limbs_up(Lanes::load(x + Kept * kWidth), Lanes::all(0), limbs);
    return Lanes::load_unaligned(x + r * kWidth - limbs * kItems);
  }

  // Count registers of the columns of a * b, from register First on.
  template <bool Square, std::size_t First, std::size_t Count>
  GPUCRYPT_ALWAYS_INLINE static Columns<Count> columns_of(const LaneWord* a, const LaneWord* b) {
    // The sums in progress, and a at one shift, must fit the registers.
    constexpr std::size_t kAtOnce = 3 * Kept + 5 <= kRegisters ? Count : (Count + 1) / 2;
    Columns<Count> sums;
    GPUCRYPT_UNROLL
    for (std::size_t begin = 0; begin < Count; begin += kAtOnce) {
      GPUCRYPT_UNROLL
      for (std::size_t shift = 0; shift < 4; ++shift) {
        asm volatile("" : "+r"(a), "+r"(b));  // or the compiler would keep what it has loaded, and spill it
        GPUCRYPT_UNROLL
        for (std::size_t row = 0; row <= Kept; ++row) {
          const std::size_t i = 4 * row + shift;
          const Lanes factor = Lanes::limb_in_all(b + i * kItems);
          GPUCRYPT_UNROLL
          for (std::size_t r = begin; r < begin + kAtOnce; ++r) {
            const unsigned lanes = r < Count ? lanes_for(Square, 4 * (First + r), i) : 0;
            if (lanes == 0) continue;
            add_halves(sums.low.part[r], sums.high.part[r], factor, shifted(a, First + r - row, shift), lanes);
          }
        }
      }
    }
    if constexpr (Square) {
      GPUCRYPT_UNROLL
      for (std::size_t r = 0; r < Count; ++r) {
        const Lanes four = Lanes::load(a + (First + r) / 2 * kWidth);
        const Lanes two =
            (First + r) % 2 == 0 ? pick_limbs<0, 0, 1, 1>(four, four) : pick_limbs<2, 2, 3, 3>(four, four);
        sums.low.part[r] = sums.low[r] + sums.low[r];
        sums.high.part[r] = sums.high[r] + sums.high[r];
        add_halves(sums.low.part[r], sums.high.part[r], two, two, 0x33);
      }
    }
    return sums;
  }

  // What the rows' top limbs add to limbs 4 Kept and 4 Kept + 1. As a product across the lanes and a sum, it takes half
  // of the work of one more register in each row.
  GPUCRYPT_ALWAYS_INLINE static Lanes folded_tops(const Number& upper, const LaneWord* tops) {
    Lanes low = Lanes::all(0);
    Lanes high = Lanes::all(0);
    GPUCRYPT_UNROLL
    for (std::size_t r = 0; r <= Kept; ++r) add_halves(low, high, upper[r], Lanes::load(tops + r * kWidth), 0xff);
    high = high + high;
    const Lanes halves = pick_limbs<0, 1, 0, 1>(low, high) + pick_limbs<2, 3, 2, 3>(low, high);
    return pick_limbs<0, 2, 0, 0>(halves, Lanes::all(0)) + pick_limbs<1, 3, 0, 0>(halves, Lanes::all(0));
  }

  template <bool Square>
  [[gnu::noinline]] static void product(const LaneContext& context, LaneWord* out, const LaneWord* a,
                                        const LaneWord* b) {
    const Scratch scratch(context);
    // The upper columns come first, so that the lower ones hide the wait for their carries.
    const auto upper_sums = columns_of<Square, Kept, Kept + 1>(a, b);
    Number upper;
    GPUCRYPT_UNROLL
    for (std::size_t r = 0; r <= Kept; ++r) upper.part[r] = upper_sums.joined(r);
    upper = carried(upper);
    GPUCRYPT_ASSERT_AT_MOST(keep_lanes(upper[Kept], 0xc0), Lanes::all(0));  // limb 2N - 1
    upper.store(scratch.upper);
    const Lanes top = folded_tops(upper, scratch.tops);

    auto sums = columns_of<Square, 0, Kept>(a, b);
    const LaneWord* limb = scratch.upper + kItems;
    const LaneWord* row = scratch.rows;
#pragma GCC unroll 1
    for (std::size_t rows = 0; rows < kLimbs; rows += 2) {
      // Left a loop, so that the code fits the cache of decoded instructions. Limbs spread fastest from memory.
      asm volatile("" : "+r"(limb), "+r"(row) : : "memory");
      GPUCRYPT_UNROLL
      for (std::size_t unrolled = 0; unrolled < 2; ++unrolled, limb += kItems, row += kRowWords) {
        const Lanes folded = Lanes::limb_in_all(limb);
        GPUCRYPT_UNROLL
        for (std::size_t r = 0; r < Kept; ++r)
          add_halves(sums.low.part[r], sums.high.part[r], folded, Lanes::load(row + r * kWidth), 0xff);
      }
    }
    Number result;
    GPUCRYPT_UNROLL
    for (std::size_t r = 0; r <= Kept; ++r) result.part[r] = sums.joined(r);
    result.part[Kept] = result.part[Kept] + top;
    result = carried(result);
    GPUCRYPT_ASSERT_AT_MOST(keep_lanes(result[Kept], 0xfc), keep_lanes(Lanes::all((kLimbs + 1) << 20), 0x0c));
    result.store(out);
  }
};

template <class Lanes>
class Pair {
 public:
  static constexpr bool serves(std::size_t modulus_bits) {
    return modulus_bits > kLongestTooShort && modulus_bits <= Long::kModulusBits;
  }

  static constexpr LaneKernel kernel(const char* name, const LaneKernel* narrower) {
    return {.name = name,
            .lanes = kItems,
            .max_groups = 1,
            .montgomery = false,
            .uses_doubles = false,
            .spreads_scan = true,
            .fewest_items = [](std::size_t modulus_bits) { return serves(modulus_bits) ? kItems : kItems + 1; },
            .narrower = narrower,
            .shape_for = shape_for,
            .encode = [](const LaneShape& /*shape*/, LaneWord* /*digits, which are this kernel's form*/) {},
            .decode = decode,
            .prepare = prepare,
            .multiply = multiply,
            .square = square,
            .select = select};
  }

 private:
  // For the primes of keys of 2048, 3072 and 4096 bits.
  using Short = Folding<Lanes, 5>;
  using Middle = Folding<Lanes, 8>;
  using Long = Folding<Lanes, 10>;
  static constexpr std::size_t kLongestTooShort = 512;

  static LaneShape shape_for(std::size_t modulus_bits) {
    return modulus_bits <= Short::kModulusBits    ? Short::kShape
           : modulus_bits <= Middle::kModulusBits ? Middle::kShape
                                                  : Long::kShape;
  }

  template <class Use>
  GPUCRYPT_ALWAYS_INLINE static void with_size(const LaneShape& shape, const Use& use) {
    shape.limbs == Short::kLimbs ? use(Short{}) : shape.limbs == Middle::kLimbs ? use(Middle{}) : use(Long{});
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

}  // namespace gpucrypt::radix51
