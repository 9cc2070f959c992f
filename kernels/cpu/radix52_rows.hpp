// Montgomery multiplication on 52-bit limbs, for numbers of N <= 20 limbs: a row's N + 1 columns stay in registers.
//
// A row gets rid of the lowest column. It can add the multiple of m that clears it, and must then wait for a quotient.
// Or it can fold the column in, times m' = (m * inverse + 1) / 2^52, which is 1/2^52 modulo m and at most m. If at
// least the last two rows clear, the result is below a * b / R + m * (1 + 2^-52).
#pragma once

#include <cstddef>

#include "kernels/cpu/lane_kernel.hpp"

namespace gpucrypt::radix52 {

inline constexpr unsigned kLimbBits = 52;
inline constexpr LaneWord kLimbMask = (LaneWord{1} << kLimbBits) - 1;

/// For an R of at least 8 times the modulus: twice what the contract asks, for that 2^-52.
constexpr std::size_t limbs_with_headroom(std::size_t modulus_bits) { return (modulus_bits + 2) / kLimbBits + 1; }

/// Adding q * m rounds the lowest column up to a multiple of 2^52, so its carry is known without waiting for q.
template <class Lanes>
GPUCRYPT_ALWAYS_INLINE Lanes carry_when_cleared(Lanes column) {
  return carry_of(column + Lanes::all(kLimbMask));
}

template <class Lanes, std::size_t N>
class Rows {
 public:
  // Puts m' into scratch memory, after a square's 2N columns.
  static void prepare(const LaneContext& context) {
    Window window(context);
    window.clear();
    window.sums[0] = Lanes::all(1);
    window.sums[N] = Lanes::all(0);
    window.add_row(window.inverse, window.m, 0, N);
    window.sums[1] = window.sums[1] + carry_of(window.sums[0]);
    window.drop_column();
    window.store(context.scratch + 2 * N * kLimb);
  }

  [[gnu::noinline]] static void multiply(const LaneContext& context, LaneWord* out, const LaneWord* a,
                                         const LaneWord* b) {
    Window window(context);
    window.clear();
    for (const LaneWord* const end = a + N * kLimb; a != end; a += kLimb) {
      window.sums[N] = Lanes::all(0);
      window.multiply_row(Lanes::load(a), b);
    }
    window.store(out);
  }

  [[gnu::noinline]] static void square(const LaneContext& context, LaneWord* out, const LaneWord* a) {
    square_into_columns(context.scratch, a);
    Window window(context);
    window.load(context.scratch);
    const LaneWord* column = context.scratch + N * kLimb;
    const LaneWord* const folder = column + N * kLimb;
    window.sums[N] = Lanes::load(column);
    while (column != folder - 2 * kLimb) {
      GPUCRYPT_UNROLL
      for (std::size_t row = 0; row < kRowsUnrolled; ++row) window.fold(Lanes::load(column += kLimb), folder);
    }
    window.reduce(window.quotient());
    window.sums[N] = Lanes::load(column + kLimb);
    window.reduce(window.quotient());
    window.store(out);
  }

  // The steps of radix52_two_digits.hpp. It needs the whole quotient, so no row folds.

  [[gnu::noinline]] static void first_digit(const LaneContext& context, LaneWord* out, LaneWord* quotient,
                                            const LaneWord* a, const LaneWord* b) {
    Window window(context);
    window.clear();
    for (std::size_t k = 0; k < N * kLimb; k += kLimb) {
      window.sums[N] = Lanes::all(0);
      window.multiply_row(Lanes::load(a + k), b).store(quotient + k);
    }
    window.store(out);
  }

  [[gnu::noinline]] static void first_digit_of_square(const LaneContext& context, LaneWord* out, LaneWord* quotient,
                                                      const LaneWord* a) {
    square_into_columns(context.scratch, a);
    Window window(context);
    window.load(context.scratch);
    for (std::size_t k = 0; k < N * kLimb; k += kLimb) {
      window.sums[N] = Lanes::load(context.scratch + N * kLimb + k);
      const Lanes q = window.quotient();
      q.store(quotient + k);
      window.reduce(q);
    }
    window.store(out);
  }

  struct Nothing {
    void operator()(std::size_t /*word*/) const {}
  };
  /// It calls after_row(the word at which that row's limb starts).
  template <class AfterRow = Nothing>
  [[gnu::noinline]] static void second_digit(const LaneContext& context, LaneWord* out, const LaneWord* quotient,
                                             const LaneWord* a, const LaneWord* b, const LaneWord* c, const LaneWord* d,
                                             const AfterRow after_row = {}) {
    Window window(context);
    window.load(quotient);
    for (std::size_t k = 0; k < N * kLimb; k += kLimb) {
      window.sums[N] = Lanes::all(0);
      if (c != nullptr) window.add_row(Lanes::load(c + k), d, 0, N);
      window.multiply_row(Lanes::load(a + k), b);
      after_row(k);
    }
    window.store(out);
  }

 private:
  static constexpr std::size_t kLimb = Lanes::kWidth;  // words in a limb
  // Between rows the columns move down, which costs nothing within an unrolled stretch.
  static constexpr std::size_t kRowsUnrolled = (N - 2) % 6 == 0 ? 6 : N - 2;
  static constexpr std::size_t kColumnsAtOnce = 10;
  static constexpr std::size_t kLimbsBeforeQuotient = 4;  // by then the column that it needs is complete
  static_assert(2 * N % kColumnsAtOnce == 0);

  struct Window {
    GPUCRYPT_ALWAYS_INLINE explicit Window(const LaneContext& context)
        : m(context.modulus), inverse(Lanes::load(context.inverse)) {}

    GPUCRYPT_ALWAYS_INLINE void clear() {
      GPUCRYPT_UNROLL
      for (std::size_t k = 0; k < N; ++k) sums[k] = Lanes::all(0);
    }

    GPUCRYPT_ALWAYS_INLINE void load(const LaneWord* columns) {
      GPUCRYPT_UNROLL
      for (std::size_t k = 0; k < N; ++k) sums[k] = Lanes::load(columns + k * kLimb);
    }

    [[nodiscard]] GPUCRYPT_ALWAYS_INLINE Lanes quotient() const {
      Lanes q = Lanes::all(0);
      add_low(q, sums[0], inverse);
      return q;
    }

    // Adds x times the limbs of y from `first` up to `end`.
    GPUCRYPT_ALWAYS_INLINE void add_row(Lanes x, const LaneWord* y, std::size_t first, std::size_t end) {
      asm volatile("" : "+r"(y));  // or the compiler would hoist these loads out of the loop over rows, and spill them
      GPUCRYPT_UNROLL
      for (std::size_t k = 0; k < N; ++k) {
        if (k < first || k >= end) continue;
        const Lanes limb = Lanes::load(y + k * kLimb);
        add_low(sums[k], x, limb);
        add_high(sums[k + 1], x, limb);
      }
    }

    // Adds q * m, and drops the column that this clears.
    GPUCRYPT_ALWAYS_INLINE void reduce(Lanes q) {
      Lanes carry = carry_when_cleared(sums[0]);
      add_high(carry, q, Lanes::load(m));
      add_row(q, m, 1, N);
      sums[1] = sums[1] + carry;
      drop_column();
    }

    // Adds factor * y and reduces by one row, whose quotient it returns.
    GPUCRYPT_ALWAYS_INLINE Lanes multiply_row(Lanes factor, const LaneWord* y) {
      add_row(factor, y, 0, kLimbsBeforeQuotient);
      const Lanes q = quotient();
      add_row(factor, y, kLimbsBeforeQuotient, N);
      reduce(q);
      return q;
    }

    // Drops the lowest column, and adds it back times m'.
    GPUCRYPT_ALWAYS_INLINE void fold(Lanes entering, const LaneWord* folder) {
      const Lanes lowest = sums[0];
      drop_column();
      sums[0] = sums[0] + carry_of(lowest);
      sums[N] = entering;
      add_row(lowest, folder, 0, N);
    }

    // Not a loop, which clang would make a call of memmove.
    template <std::size_t K = 0>
    GPUCRYPT_ALWAYS_INLINE void drop_column() {
      sums[K] = sums[K + 1];
      if constexpr (K + 1 < N) drop_column<K + 1>();
    }

    // The result is below R, so no carry is left over.
    GPUCRYPT_ALWAYS_INLINE void store(LaneWord* out) {
      GPUCRYPT_UNROLL
      for (std::size_t k = 0; k < N; ++k) {
        if (k > 0) sums[k] = sums[k] + carry_of(sums[k - 1]);
        sums[k].store(out + k * kLimb);
      }
      GPUCRYPT_ASSERT_AT_MOST(sums[N - 1], Lanes::all(kLimbMask));
    }

    const LaneWord* m;
    Lanes inverse;
    Lanes sums[N + 1];
  };

  GPUCRYPT_ALWAYS_INLINE static void square_into_columns(LaneWord* columns, const LaneWord* a) {
    Lanes limbs[N];
    GPUCRYPT_UNROLL
    for (std::size_t k = 0; k < N; ++k) limbs[k] = Lanes::load(a + k * kLimb);
    GPUCRYPT_UNROLL
    for (std::size_t first = 0; first < 2 * N; first += kColumnsAtOnce) {
      Lanes sums[kColumnsAtOnce];
      GPUCRYPT_UNROLL
      for (Lanes& sum : sums) sum = Lanes::all(0);
      GPUCRYPT_UNROLL
      for (std::size_t i = 0; i < N; ++i) {
        GPUCRYPT_UNROLL
        for (std::size_t c = 0; c < kColumnsAtOnce; ++c) {
          if (const std::size_t j = first + c - i; first + c > 2 * i && j < N) add_low(sums[c], limbs[i], limbs[j]);
        }
        GPUCRYPT_UNROLL
        for (std::size_t c = 0; c < kColumnsAtOnce; ++c) {
          if (const std::size_t j = first + c - i - 1; first + c > 2 * i + 1 && j < N)
            add_high(sums[c], limbs[i], limbs[j]);
        }
      }
      GPUCRYPT_UNROLL
      for (std::size_t c = 0; c < kColumnsAtOnce; ++c) {
        const Lanes limb = limbs[(first + c) / 2];
        Lanes sum = sums[c] + sums[c];
        c % 2 == 0 ? add_low(sum, limb, limb) : add_high(sum, limb, limb);
        sum.store(columns + (first + c) * kLimb);
      }
    }
  }
};

}  // namespace gpucrypt::radix52
