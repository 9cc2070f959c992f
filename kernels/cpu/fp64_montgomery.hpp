// Montgomery multiplication in double precision (fp64_columns.hpp), for any number of limbs N.
//
// Products go into 2N columns in scratch memory, a strip of 5 or 6 rows at a time, with the columns under the strip
// in registers. Finding a row's quotient is a long chain of latencies, so that step alternates between groups.
// Numbers are signed: for inputs of at most R/4 in size, a result is at most R/16 + m/2 and a little.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "kernels/cpu/fp64_columns.hpp"
#include "kernels/cpu/lane_kernel.hpp"
#include "kernels/cpu/select.hpp"

namespace gpucrypt::fp64 {

template <class Lanes>
class Montgomery {
 public:
  static constexpr LaneKernel kernel(const char* name) {
    return {.name = name,
            .lanes = kLimb,
            .max_groups = kMaxGroups,
            .scratch_numbers = kScratchNumbers,
            .shape_for = shape_for,
            .prepare = prepare,
            .encode = encode,
            .decode = decode,
            .multiply = multiply,
            .square = square,
            .select = select_entry<Lanes, kNarrow>};
  }

 private:
  using Sum = Column<Lanes>;

  static constexpr std::size_t kLimb = Lanes::kWidth;  // words in a limb
  static constexpr std::size_t kColumn = 2 * kLimb;    // and in a column
  static constexpr std::size_t kWide = 6;              // rows whose columns still fit 16 registers
  static constexpr std::size_t kNarrow = 5;
  static constexpr std::size_t kMaxGroups = 3;
  // A group's scratch: 2N columns, which are empty between calls, then N limbs for a strip's own factors.
  static constexpr std::size_t kScratchNumbers = 5;

  static constexpr std::size_t narrow_strips(std::size_t limbs) { return (kWide - limbs % kWide) % kWide; }

  // A column takes up to 2N products, so W is the widest with 2N < 2^(53-W).
  static LaneShape shape_for(std::size_t modulus_bits) {
    for (unsigned bits = 49;; --bits) {
      std::size_t limbs = (modulus_bits + 2 + bits - 1) / bits;
      while (narrow_strips(limbs) * kNarrow > limbs) ++limbs;
      if (2 * limbs < std::size_t{1} << (53 - bits)) return {.limbs = limbs, .limb_bits = bits};
    }
  }

  // Calls strip(rows as a constant, first row).
  template <class Strip>
  GPUCRYPT_ALWAYS_INLINE static void for_each_strip(std::size_t limbs, const Strip& strip) {
    std::size_t row = 0;
    for (; row < narrow_strips(limbs) * kNarrow; row += kNarrow)
      strip(std::integral_constant<std::size_t, kNarrow>{}, row);
    for (; row < limbs; row += kWide) strip(std::integral_constant<std::size_t, kWide>{}, row);
  }

  static LaneWord* columns_of(const LaneContext& context, std::size_t group) {
    return context.scratch + group * kScratchNumbers * context.shape.limbs * kLimb;
  }
  static LaneWord* factors_of(const LaneContext& context, std::size_t group) {
    return columns_of(context, group) + 2 * context.shape.limbs * kColumn;
  }

  static void prepare(const LaneContext& context) {
    const Sum empty = Radix<Lanes>(context.shape.limb_bits).empty_column();
    for (std::size_t group = 0; group < context.shape.groups; ++group) {
      for (std::size_t k = 0; k < 2 * context.shape.limbs; ++k) empty.store(columns_of(context, group) + k * kColumn);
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

  // The columns under a strip of x[0..Rows), as the strip slides along the other factor.
  template <std::size_t Rows>
  class Window {
   public:
    GPUCRYPT_ALWAYS_INLINE explicit Window(LaneWord* first_column) : first_(first_column) {
      GPUCRYPT_UNROLL
      for (std::size_t r = 0; r + 1 < Rows; ++r) sums_[r] = Sum::load(first_ + r * kColumn);
    }

    GPUCRYPT_ALWAYS_INLINE Sum& operator[](std::size_t column) { return sums_[column]; }

    // Adds x * y[0..count), and writes all columns back.
    GPUCRYPT_ALWAYS_INLINE void slide(const LaneWord* x, const LaneWord* y, std::size_t count) {
      for (const LaneWord* end = y + count * kLimb; y != end; y += kLimb, first_ += kColumn) {
        const Lanes factor = Lanes::load(y);
        sums_[Rows - 1] = Sum::load(first_ + (Rows - 1) * kColumn);
        sums_[0].add_product(x, factor);
        sums_[0].store(first_);
        GPUCRYPT_UNROLL
        for (std::size_t r = 1; r < Rows; ++r) {
          sums_[r].add_product(x + r * kLimb, factor);
          sums_[r - 1] = sums_[r];
        }
      }
      GPUCRYPT_UNROLL
      for (std::size_t r = 0; r + 1 < Rows; ++r) sums_[r].store(first_ + r * kColumn);
    }

   private:
    LaneWord* first_;
    Sum sums_[Rows];
  };

  // Adds the products of a[0..Rows) with themselves and with the `above` limbs that follow.
  template <std::size_t Rows>
  static void add_square_strip(LaneWord* columns, const LaneWord* a, std::size_t above, LaneWord* doubled) {
    GPUCRYPT_UNROLL
    for (std::size_t r = 0; r < Rows; ++r)
      (Lanes::load(a + r * kLimb) + Lanes::load(a + r * kLimb)).store(doubled + r * kLimb);
    const auto add_own_products = [&](Sum& sum, std::size_t column) {
      GPUCRYPT_UNROLL
      for (std::size_t r = 0; r < Rows; ++r) {
        if (2 * r > column || column - r >= Rows) continue;
        sum.add_product((2 * r == column ? a : doubled) + r * kLimb, Lanes::load(a + (column - r) * kLimb));
      }
    };
    GPUCRYPT_UNROLL
    for (std::size_t column = 0; column < Rows; ++column) {
      Sum sum = Sum::load(columns + column * kColumn);
      add_own_products(sum, column);
      sum.store(columns + column * kColumn);
    }
    Window<Rows> window(columns + Rows * kColumn);
    GPUCRYPT_UNROLL
    for (std::size_t column = 0; column + 1 < Rows; ++column) add_own_products(window[column], Rows + column);
    window.slide(doubled, a + Rows * kLimb, above);
  }

  // Finds the quotients that clear the next Rows columns. `carries` passes from one strip to the next.
  // Only the products with the newest quotient wait for it: the rest of a column is cut down to a limb meanwhile.
  template <std::size_t Rows, std::size_t Groups>
  static void find_quotients(const LaneContext& context, const Radix<Lanes>& radix, std::size_t row, Lanes* carries) {
    Lanes newest[Groups];
    Lanes late_carry[Groups];
    GPUCRYPT_UNROLL
    for (std::size_t c = 0; c < Rows; ++c) {
      GPUCRYPT_UNROLL
      for (std::size_t g = 0; g < Groups; ++g) {
        const LaneWord* m = context.modulus + g * context.shape.limbs * kLimb;
        LaneWord* column = columns_of(context, g) + (row + c) * kColumn;
        LaneWord* q = factors_of(context, g);
        Sum sum = Sum::load(column);
        radix.empty_column().store(column);
        GPUCRYPT_UNROLL
        for (std::size_t r = 0; r + 1 < c; ++r) sum.add_product(m + (c - r) * kLimb, Lanes::load(q + r * kLimb));
        const auto early = radix.split(sum.low + carries[g]);
        sum.low = early.limb;
        if (c > 0) {
          sum.low = sum.low + late_carry[g];
          sum.add_product(m + kLimb, newest[g]);
        }
        newest[g] = radix.low_product(sum.low, Lanes::load(context.inverse + g * kLimb));  // |low| < 2^(W+1)
        newest[g].store(q + c * kLimb);
        late_carry[g] = radix.exact_carry(newest[g], Lanes::load(m), sum.low);
        carries[g] = early.carry + radix.overflow(sum);
        if (c + 1 == Rows) carries[g] = carries[g] + late_carry[g];
      }
    }
  }

  // Adds what q[0..Rows) * m has above the columns that it clears.
  template <std::size_t Rows>
  static void add_quotient_strip(LaneWord* columns, const LaneWord* q, const LaneWord* m, std::size_t limbs) {
    Window<Rows> window(columns + Rows * kColumn);
    GPUCRYPT_UNROLL
    for (std::size_t r = 1; r < Rows; ++r) {
      const Lanes quotient = Lanes::load(q + r * kLimb);
      GPUCRYPT_UNROLL
      for (std::size_t j = Rows - r; j < Rows; ++j) window[r + j - Rows].add_product(m + j * kLimb, quotient);
    }
    window.slide(q, m + Rows * kLimb, limbs - Rows);
  }

  // Turns the upper N columns into limbs. A carry goes one limb up and no further, so the limbs are independent.
  // The result is below R/4, so the top limb is small without a split.
  static void collect(const Radix<Lanes>& radix, LaneWord* out, LaneWord* columns, std::size_t limbs, Lanes overflow) {
    Lanes carry = Lanes::all(0);
    for (std::size_t k = 0; k + 1 < limbs; ++k, out += kLimb, columns += kColumn) {
      const Sum sum = Sum::load(columns);
      radix.empty_column().store(columns);
      const auto parts = radix.split(sum.low + overflow);
      (parts.limb + carry).store(out);
      carry = parts.carry;
      overflow = radix.overflow(sum);
    }
    (overflow + carry).store(out);
  }

  template <std::size_t Groups>
  static void reduce_groups(const LaneContext& context, LaneWord* out) {
    const std::size_t limbs = context.shape.limbs;
    const Radix<Lanes> radix(context.shape.limb_bits);
    Lanes carries[Groups] = {};
    for_each_strip(limbs, [&](auto rows, std::size_t row) {
      find_quotients<rows, Groups>(context, radix, row, carries);
      for (std::size_t g = 0; g < Groups; ++g) {
        add_quotient_strip<rows>(columns_of(context, g) + row * kColumn, factors_of(context, g),
                                 context.modulus + g * limbs * kLimb, limbs);
      }
    });
    for (std::size_t g = 0; g < Groups; ++g) {
      collect(radix, out + g * limbs * kLimb, columns_of(context, g) + limbs * kColumn, limbs, carries[g]);
    }
  }

  static void reduce(const LaneContext& context, LaneWord* out) {
    constexpr void (*kByGroups[kMaxGroups])(const LaneContext&, LaneWord*) = {reduce_groups<1>, reduce_groups<2>,
                                                                              reduce_groups<3>};
    kByGroups[context.shape.groups - 1](context, out);
  }

  static void multiply(const LaneContext& context, LaneWord* out, const LaneWord* a, const LaneWord* b) {
    const std::size_t limbs = context.shape.limbs;
    for (std::size_t g = 0; g < context.shape.groups; ++g, a += limbs * kLimb, b += limbs * kLimb) {
      for_each_strip(limbs, [&](auto rows, std::size_t row) {
        Window<rows>(columns_of(context, g) + row * kColumn).slide(a + row * kLimb, b, limbs);
      });
    }
    reduce(context, out);
  }

  static void square(const LaneContext& context, LaneWord* out, const LaneWord* a) {
    const std::size_t limbs = context.shape.limbs;
    for (std::size_t g = 0; g < context.shape.groups; ++g, a += limbs * kLimb) {
      for_each_strip(limbs, [&](auto rows, std::size_t row) {
        add_square_strip<rows>(columns_of(context, g) + 2 * row * kColumn, a + row * kLimb, limbs - row - rows,
                               factors_of(context, g));
      });
    }
    reduce(context, out);
  }
};

}  // namespace gpucrypt::fp64
