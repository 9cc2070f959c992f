// Montgomery multiplication by CIOS: multiply and reduce, interleaved row by row. All operands are secret.
#pragma once

#include "kernels/cuda/thread/limb.cuh"

namespace gpucrypt::cuda {

/// A lane's L limbs of the running sum, as two accumulators (see product.cuh), with room for its pending carries.
template <int L, int Rows>
struct CiosSum {
  u32 sum[2][L + Rows + 1] = {};

  /// Adds factor * x + quotient(limb i) * m at weight i, and returns limb i. `m(j)` is asked for the even limbs in
  /// order, and then for the odd ones.
  template <class Modulus, class Quotient>
  DEVICE u32 add_row(int i, u32 factor, const u32 (&x)[L], Modulus m, Quotient quotient) {
    u32* even = sum[i & 1] + i;
    u32* odd = sum[~i & 1] + i;
    Carry carry;
    even[0] = carry.add_first(even[0], odd[0]);
    ASSERT_BOUND((u64{odd[L]} << 32 | odd[L - 1]) < (u64{1} << 32) + 3);
    UNROLL for (int j = 1; j < L; j += 2) carry.mad_next(odd[j], odd[j + 1], factor, x[j]);
    ASSERT_BOUND(carry.flag() == 0);  // by that bound on the top pair
    carry.mad_first(even[0], even[1], factor, x[0]);
    UNROLL for (int j = 2; j < L; j += 2) carry.mad_next(even[j], even[j + 1], factor, x[j]);
    even[L] = carry.add_last(even[L], 0);

    const u32 q = quotient(even[0]);
    carry.mad_first(even[0], even[1], q, m(0));
    UNROLL for (int j = 2; j < L; j += 2) carry.mad_next(even[j], even[j + 1], q, m(j));
    even[L] = carry.add_last(even[L], 0);
    carry.mad_first(odd[1], odd[2], q, m(1));
    UNROLL for (int j = 3; j < L; j += 2) carry.mad_next(odd[j], odd[j + 1], q, m(j));
    odd[L + 1] = carry.add_last(0, 0);
    return even[0];
  }

  /// Adds a limb at weight i + L, after row i.
  DEVICE void add_on_top(int i, u32 limb) {
    u32* top = sum[i & 1] + i + L;
    Carry carry;
    top[0] = carry.add_first(top[0], limb);
    top[1] = carry.add_last(0, 0);
  }

  DEVICE void drop_finished_rows() {
    UNROLL for (int k = 0; k <= L + Rows; ++k) {
      sum[0][k] = k <= L ? sum[0][k + Rows] : 0;
      sum[1][k] = k <= L ? sum[1][k + Rows] : 0;
    }
  }

  /// Returns what is left above the L limbs.
  DEVICE u32 merge(u32 (&x)[L]) const {
    Carry carry;
    x[0] = carry.add_first(sum[0][0], sum[1][0]);
    UNROLL for (int k = 1; k < L; ++k) x[k] = carry.add_next(sum[0][k], sum[1][k]);
    return carry.add_last(sum[0][L], sum[1][L]);
  }

  /// Leaves the whole sum in sum[0], which halves the registers that a loop carries from one pass to the next.
  DEVICE void merge_in_place() {
    u32 merged[L];
    sum[0][L] = merge(merged);
    UNROLL for (int k = 0; k < L; ++k) sum[0][k] = merged[k];
    UNROLL for (int k = 0; k <= L; ++k) sum[1][k] = 0;
  }
};

/// A modulus in a column of shared memory, in the order in which a row reads it: 2048 bits of it would not fit in
/// registers beside an operand and the two accumulators.
template <int N>
class StreamedModulus {
 public:
  DEVICE StreamedModulus(Chunk* column, const u32* record) : column_(column), inverse_(record[Record{N}.inverse()]) {
    UNROLL for (int j = 0; j < N; j += 8) {
      UNROLL for (int k = j; k < j + 2; ++k) {
        column[place_of(k)] = {record[k], record[k + 2], record[k + 4], record[k + 6]};
      }
    }
  }

  DEVICE u32 inverse() const { return inverse_; }

  /// Limb j. Those of one parity must be asked for in order.
  DEVICE u32 operator()(int j) {
    if (j % 8 < 2) unpack(held_, load_shared_volatile(column_ + place_of(j)));
    return held_[j % 8 / 2];
  }

  DEVICE void read(u32 (&m)[N]) {
    UNROLL for (int j = 0; j < N; j += 2) m[j] = (*this)(j);
    UNROLL for (int j = 1; j < N; j += 2) m[j] = (*this)(j);
  }

 private:
  DEVICE static int place_of(int j) { return (j / 8 * 2 + j % 2) * kWarpSize; }

  const Chunk* column_;
  u32 inverse_;
  u32 held_[4] = {};
};

/// x = x * y / R mod m by one thread, for R = 2^(32N). It is below R. The chunks of y lie kWarpSize apart.
template <int N>
DEVICE void cios_multiply(u32 (&x)[N], const Chunk* y, StreamedModulus<N> m) {
  // At 2048 bits, more rows or a load ahead would spill registers.
  constexpr int kRowsInPass = N > 48 ? 2 : 4;
  constexpr bool kLoadsAhead = N <= 48;
  const auto limb_of_y = [&](u32 k) { return reinterpret_cast<const u32*>(y + k / 4 * kWarpSize) + k % 4; };
  CiosSum<N, kRowsInPass> rows;
  u32 factors[kRowsInPass];
  if (kLoadsAhead) copy(factors, limb_of_y(0));
  ROLLED for (u32 done = 0; done < N; done += kRowsInPass) {
    if (!kLoadsAhead) copy(factors, limb_of_y(done));
    UNROLL for (int i = 0; i < kRowsInPass; ++i) {
      rows.add_row(i, factors[i], x, m, [&](u32 low) { return low * m.inverse(); });
    }
    if (kLoadsAhead && done + kRowsInPass < N) copy(factors, limb_of_y(done + kRowsInPass));
    rows.drop_finished_rows();
    rows.merge_in_place();
  }
  copy(x, rows.sum[0]);
  u32 modulus[N];
  m.read(modulus);
  subtract_if(rows.sum[0][N], x, modulus);
}

}  // namespace gpucrypt::cuda
