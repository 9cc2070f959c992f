// Full products of N limbs, and their Montgomery reduction by rows, one item a thread. All operands are secret.
//
// A product's high half is in registers, and its low half in the thread's column of shared memory. Two accumulators,
// for products at even and at odd weights, keep every 64-bit pair aligned, which IMAD.WIDE requires.
#pragma once

#include "kernels/cuda/thread/limb.cuh"

namespace gpucrypt::cuda {

/// The distance between a column's chunks. The 32 columns of a warp interleave, and the odd pitch spreads the chunks
/// of one column over the banks.
inline constexpr int kPitch = kWarpSize + 1;

/// Rows in one pass of a loop. More would overflow the instruction cache.
inline constexpr int kRows = 8;

/// The running sum of a row-by-row product. sum[p][k] has weight k, and its 64-bit pairs start where k % 2 == p.
template <int N>
struct RowSum {
  u32 sum[2][N + kRows] = {};

  /// Adds factor(limb i of the sum) * m at weight i, and returns limb i, which is then final.
  template <class Factor>
  DEVICE u32 add_row(int i, const u32 (&m)[N], Factor factor) {
    u32* even = sum[i & 1] + i;
    u32* odd = sum[~i & 1] + i;
    Carry carry;
    even[0] = carry.add_first(even[0], odd[0]);
    const u32 q = factor(even[0]);
    UNROLL for (int j = 1; j < N; j += 2) carry.mad_next(odd[j], odd[j + 1], q, m[j]);
    ASSERT_BOUND(carry.flag() == 0);  // the top pair held at most 1
    carry.mad_first(even[0], even[1], q, m[0]);
    UNROLL for (int j = 2; j < N; j += 2) carry.mad_next(even[j], even[j + 1], q, m[j]);
    even[N] = carry.add_last(0, 0);
    return even[0];
  }

  DEVICE void drop_finished_rows() {
    UNROLL for (int k = 0; k < N + kRows; ++k) {
      sum[0][k] = k < N ? sum[0][k + kRows] : 0;
      sum[1][k] = k < N ? sum[1][k + kRows] : 0;
    }
  }

  DEVICE void merge(u32 (&out)[N]) const {
    copy(out, sum[0]);
    [[maybe_unused]] const u32 overflow = add_limbs(out, sum[1]);
    ASSERT_BOUND(overflow == 0);
  }
};

/// (x : column) = x * column + addend. Each row reads its multiplier limb and leaves a limb of the product there.
template <int N>
DEVICE void multiply(u32 (&x)[N], Chunk* column, const u32 (&addend)[N] = {}) {
  RowSum<N> rows;
  UNROLL for (int k = 0; k < N; ++k) rows.sum[0][k] = addend[k];
  ROLLED for (int done = 0; done < N; done += kRows, column += kRows / 4 * kPitch) {
    UNROLL for (int c = 0; c < kRows / 4; ++c) {
      u32 y[4];
      unpack(y, column[c * kPitch]);
      UNROLL for (int k = 0; k < 4; ++k) y[k] = rows.add_row(4 * c + k, x, [&](u32) { return y[k]; });
      column[c * kPitch] = pack(y);
    }
    rows.drop_finished_rows();
  }
  rows.merge(x);
}

/// Adds x[i] * x[j] for all j > i to the two accumulators.
template <int N>
DEVICE void add_cross_products(u32 (&cross)[2][2 * N + 1], const u32 (&x)[N], int i) {
  UNROLL for (int step = 1; step <= 2; ++step) {
    u32* sum = cross[step & 1] + i;
    Carry carry;
    UNROLL for (int j = 0; j < N; ++j) {
      if (j == i + step) carry.mad_first(sum[j], sum[j + 1], x[i], x[j]);
      if (j > i + step && (j - i - step) % 2 == 0) carry.mad_next(sum[j], sum[j + 1], x[i], x[j]);
    }
    const bool may_carry_out = i + step < N && (N - i - step) % 2 == 0;
    if (may_carry_out) sum[N] = carry.add_last(0, 0);
    ASSERT_BOUND(may_carry_out || carry.flag() == 0);
  }
}

/// (x : column) = x * x. Limbs are finished 16 at a time, which keeps few of them live.
template <int N>
DEVICE void square(u32 (&x)[N], Chunk* column) {
  constexpr int kGroup = 16;
  u32 cross[2][2 * N + 1] = {};
  u32 t[2 * N];
  u32 merge_carry = 0;
  u32 diagonal_carry = 0;
  u32 below = 0;
  UNROLL for (int base = 0; base < 2 * N; base += kGroup) {
    UNROLL for (int i = base / 2; i < (base + kGroup) / 2; ++i) add_cross_products(cross, x, i);

    Carry carry;
    carry.add_first(merge_carry, ~0U);  // sets the flag to merge_carry
    UNROLL for (int k = base; k < base + kGroup; ++k) t[k] = carry.add_next(cross[0][k], cross[1][k]);
    merge_carry = carry.add_last(0, 0);

    UNROLL for (int k = base; k < base + kGroup; ++k) {
      const u32 limb = t[k];
      t[k] = funnel_left(below, limb, 1);
      below = limb;
    }

    carry.add_first(diagonal_carry, ~0U);
    UNROLL for (int k = base; k < base + kGroup; k += 2) carry.mad_next(t[k], t[k + 1], x[k / 2], x[k / 2]);
    diagonal_carry = carry.add_last(0, 0);

    UNROLL for (int k = base; k < base + kGroup; k += 4) {
      if (k < N) column[k / 4 * kPitch] = pack(t + k);
    }
  }
  ASSERT_BOUND(merge_carry == 0 && diagonal_carry == 0 && below >> 31 == 0);
  copy(x, t + N);
}

/// The products above, for fixed_window_power().
struct Schoolbook {
  template <int N>
  DEVICE static void multiply(u32 (&x)[N], Chunk* column) {
    cuda::multiply(x, column);
  }
  template <int N>
  DEVICE static void square(u32 (&x)[N], Chunk* column) {
    cuda::square(x, column);
  }
};

/// x = (x : column) / R mod m, for R = 2^(32N). It is below R, though not below m.
/// The high half waits in the column meanwhile, which leaves its registers to the modulus.
template <int N>
DEVICE void reduce_by_rows(u32 (&x)[N], Chunk* column, const u32* record) {
  RowSum<N> rows;
  UNROLL for (int c = 0; c < N / 4; ++c) {
    unpack(rows.sum[0] + 4 * c, column[c * kPitch]);
    column[c * kPitch] = pack(x + 4 * c);
  }
  compiler_barrier();
  u32 m[N];
  load(m, chunks(record));
  const u32 inverse = record[Record{N}.inverse()];
  ROLLED for (int done = 0; done < N; done += kRows) {
    UNROLL for (int i = 0; i < kRows; ++i) rows.add_row(i, m, [&](u32 low) { return low * inverse; });
    rows.drop_finished_rows();
  }
  rows.merge(x);
  u32 high[N];
  load(high, column, kPitch);
  subtract_if(add_limbs(x, high), x, m);
}

}  // namespace gpucrypt::cuda
