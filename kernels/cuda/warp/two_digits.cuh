// Arithmetic modulo m^2 on two digits (kernels/common/residues.hpp), by a team that holds each digit as
// team_arithmetic.cuh holds a number. Every digit is below m, and all are secret.
#pragma once

#include "kernels/cuda/warp/team_arithmetic.cuh"

namespace gpucrypt::cuda {

/// These two return 1 if the result wrapped round m.
template <class Team, int L>
DEVICE u32 add_modulo(const Team& team, u32 (&x)[L], const u32 (&y)[L], const u32 (&m)[L]) {
  return reduce_once(team, x, m, add(team, x, y));
}
template <class Team, int L>
DEVICE u32 subtract_modulo(const Team& team, u32 (&x)[L], const u32 (&y)[L], const u32 (&m)[L]) {
  const u32 no_borrow = subtract(team, x, y);
  add(team, x, m, no_borrow - 1);
  return no_borrow ^ 1;
}

template <class Team, int L>
class TwoDigits {
 public:
  /// `inverse` is -1/m mod 2^32.
  DEVICE TwoDigits(const Team& team, const u32 (&m)[L], u32 inverse) : team_(team), m_(m), inverse_(inverse) {}

  DEVICE void add(u32 (&x)[2][L], const u32 (&y)[2][L]) const {
    const u32 wrapped[L] = {in_lowest_limb(add_modulo(team_, x[0], y[0], m_))};
    add_modulo(team_, x[1], y[1], m_);
    subtract_modulo(team_, x[1], wrapped, m_);
  }
  DEVICE void subtract(u32 (&x)[2][L], const u32 (&y)[2][L]) const {
    const u32 wrapped[L] = {in_lowest_limb(subtract_modulo(team_, x[0], y[0], m_))};
    subtract_modulo(team_, x[1], y[1], m_);
    add_modulo(team_, x[1], wrapped, m_);
  }

  /// x = x * y / R. The digits of one of them may be any below R.
  DEVICE void multiply(u32 (&x)[2][L], const u32 (&y)[2][L]) const {
    start_product(x, y);
    finish_product(x, y);
  }

  /// The first of a product's three passes of CIOS: x1 = x1 y0 / R.
  DEVICE void start_product(u32 (&x)[2][L], const u32 (&y)[2][L]) const {
    CiosSum<L, L> rows;
    reduce_once(team_, x[1], m_, team_divide(team_, x[1], rows, x[1], y[0], m_, inverse_));
  }
  /// A square needs no such pass. This takes its place, and sets y to x0 and 2 x1.
  DEVICE void start_square(u32 (&x)[2][L], u32 (&y)[2][L]) const {
    copy(y[0], x[0]);
    copy(y[1], x[1]);
    add_modulo(team_, y[1], x[1], m_);
    UNROLL for (int k = 0; k < L; ++k) x[1][k] = 0;
  }
  /// The other two: x0 = x0 y0 / R, and x1 += (x0 y1 + q) / R.
  DEVICE void finish_product(u32 (&x)[2][L], const u32 (&y)[2][L]) const {
    CiosSum<L, L> rows;
    CiosSum<L, L> cross;
    const auto keep_quotient = [&](int owner, int i, u32 q) {
      cross.sum[0][i] = owner == team_.rank() ? q : cross.sum[0][i];
    };
    u32 first[L];
    const u32 taken[L] = {in_lowest_limb(
        reduce_once(team_, first, m_, team_divide(team_, first, rows, x[0], y[0], m_, inverse_, keep_quotient)))};

    // If the first digit reached m, then q is not 0, so neither is this, and it can give the 1.
    u32 second[L];
    u32 overflow = team_divide(team_, second, cross, x[0], y[1], m_, inverse_);
    overflow -= cuda::subtract(team_, second, taken) ^ 1;
    ASSERT_BOUND(overflow <= 1);
    reduce_once(team_, second, m_, overflow);
    add_modulo(team_, x[1], second, m_);
    copy(x[0], first);
  }

 private:
  DEVICE u32 in_lowest_limb(u32 bit) const { return bit & (team_.rank() == 0); }

  const Team& team_;
  const u32 (&m_)[L];
  u32 inverse_;
};

}  // namespace gpucrypt::cuda
