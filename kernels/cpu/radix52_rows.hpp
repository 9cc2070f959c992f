// Montgomery multiplication on 52-bit limbs, for numbers of N <= 20 limbs: a row's N + 1 columns stay in registers.
#pragma once

#include <cstddef>

#include "kernels/cpu/lane_kernel.hpp"

namespace gpucrypt::radix52 {

inline constexpr unsigned kLimbBits = 52;
inline constexpr LaneWord kLimbMask = (LaneWord{1} << kLimbBits) - 1;

/// For an R of at least 4 times the modulus.
constexpr std::size_t limbs_with_headroom(std::size_t modulus_bits) { return (modulus_bits + 1) / kLimbBits + 1; }

/// Adding q * m rounds the lowest column up to a multiple of 2^52, so its carry is known without waiting for q.
template <class Lanes>
GPUCRYPT_ALWAYS_INLINE Lanes carry_when_cleared(Lanes column) {
  return carry_of(column + Lanes::all(kLimbMask));
}

template <class Lanes, std::size_t N>
class Rows {
 public:
  [[gnu::noinline]] static void multiply(const LaneContext& context, LaneWord* out, const LaneWord* a,
                                         const LaneWord* b) {
    Window window(context);
    window.clear();
    for (const LaneWord* const end = a + N * kLimb; a != end; a += kLimb) {
      window.sums[N] = Lanes::all(0);
      window.add_and_reduce(Lanes::load(a), b);
    }
    window.store(out);
  }

  [[gnu::noinline]] static void square(const LaneContext& context, LaneWord* out, const LaneWord* a) {
    square_into_columns(context.scratch, a);
    Window window(context);
    window.load(context.scratch);
    const LaneWord* column = context.scratch + N * kLimb;
    Lanes q = window.quotient(0);
    for (const LaneWord* const end = column + N * kLimb; column != end;) {
      GPUCRYPT_UNROLL
      for (std::size_t row = 0; row < kRowsUnrolled; ++row, column += kLimb) {
        window.sums[N] = Lanes::load(column);
        q = window.reduce(q);
      }
    }
    window.store(out);
  }

 private:
  static constexpr std::size_t kLimb = Lanes::kWidth;  // words in a limb
  static constexpr std::size_t kRowsUnrolled =
      5;  // between rows the columns move down, which costs no moves within these
  static constexpr std::size_t kColumnsAtOnce = 10;
  static constexpr std::size_t kLimbsBeforeQuotient = 4;  // by then the column that it needs is complete
  static_assert(N % kRowsUnrolled == 0 && 2 * N % kColumnsAtOnce == 0);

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

    [[nodiscard]] GPUCRYPT_ALWAYS_INLINE Lanes quotient(std::size_t column) const {
      Lanes q = Lanes::all(0);
      add_low(q, sums[column], inverse);
      return q;
    }

    // Adds x times the limbs of y from `first` up to `end`.
    GPUCRYPT_ALWAYS_INLINE void add_row(Lanes x, const LaneWord* y, std::size_t first, std::size_t end) {
      GPUCRYPT_UNROLL
      for (std::size_t k = 0; k < N; ++k) {
        if (k < first || k >= end) continue;
        const Lanes limb = Lanes::load(y + k * kLimb);
        add_low(sums[k], x, limb);
        add_high(sums[k + 1], x, limb);
      }
    }

    // Adds q * m and drops the column that this clears. Returns the next row's quotient, begun early to be ready.
    GPUCRYPT_ALWAYS_INLINE Lanes reduce(Lanes q) {
      forget(m);
      Lanes carry = carry_when_cleared(sums[0]);
      add_high(carry, q, Lanes::load(m));
      add_row(q, m, 1, kLimbsBeforeQuotient);
      sums[1] = sums[1] + carry;
      const Lanes next = quotient(1);
      add_row(q, m, kLimbsBeforeQuotient, N);
      drop_column();
      return next;
    }

    GPUCRYPT_ALWAYS_INLINE void add_and_reduce(Lanes x, const LaneWord* y) {
      forget(y);
      add_row(x, y, 0, kLimbsBeforeQuotient);
      const Lanes q = quotient(0);
      add_row(x, y, kLimbsBeforeQuotient, N);
      forget(m);
      Lanes carry = carry_when_cleared(sums[0]);
      add_high(carry, q, Lanes::load(m));
      add_row(q, m, 1, N);
      sums[1] = sums[1] + carry;
      drop_column();
    }

    // Not a loop, which clang would make a call of memmove.
    template <std::size_t K = 0>
    GPUCRYPT_ALWAYS_INLINE void drop_column() {
      sums[K] = sums[K + 1];
      if constexpr (K + 1 < N) drop_column<K + 1>();
    }

    // The result is below R/4 + m, so no carry is left over.
    GPUCRYPT_ALWAYS_INLINE void store(LaneWord* out) {
      GPUCRYPT_UNROLL
      for (std::size_t k = 0; k < N; ++k) {
        if (k > 0) sums[k] = sums[k] + carry_of(sums[k - 1]);
        sums[k].store(out + k * kLimb);
      }
    }

    const LaneWord* m;
    Lanes inverse;
    Lanes sums[N + 1];
  };

  // Or the compiler would hoist a number's loads out of the loop over rows, and spill them.
  GPUCRYPT_ALWAYS_INLINE static void forget(const LaneWord*& address) { asm volatile("" : "+r"(address)); }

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
