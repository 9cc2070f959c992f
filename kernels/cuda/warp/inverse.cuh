// The Montgomery inverse, by a team of lanes (team_arithmetic.cuh). Its time shows its operands.
#pragma once

#include "kernels/cuda/warp/team_arithmetic.cuh"

namespace gpucrypt::cuda {

template <class Team, int L>
DEVICE bool equals(const Team& team, const u32 (&x)[L], u32 small) {
  u32 difference = x[0] ^ (team.rank() == 0 ? small : 0);
  UNROLL for (int k = 1; k < L; ++k) difference |= x[k];
  return team.ballot(difference != 0) == 0;
}

template <class Team, int L>
DEVICE void shift_right(const Team& team, u32 (&x)[L], u32 bits) {
  const u32 above = team.broadcast(x[0], team.rank() + 1);
  UNROLL for (int k = 0; k + 1 < L; ++k) x[k] = funnel_right(x[k], x[k + 1], bits);
  x[L - 1] = funnel_right(x[L - 1], team.rank() + 1 < team.size() ? above : 0, bits);
}

template <class Team, int L>
DEVICE void shift_left(const Team& team, u32 (&x)[L], u32 bits) {
  const u32 below = team.broadcast(x[L - 1], team.rank() + team.size() - 1);
  ASSERT_BOUND(team.rank() != 0 || funnel_left(below, 0, bits) == 0);  // no bit leaves the top
  UNROLL for (int k = L - 1; k > 0; --k) x[k] = funnel_left(x[k - 1], x[k], bits);
  x[0] = funnel_left(team.rank() != 0 ? below : 0, x[0], bits);
}

template <int L>
DEVICE void swap_if(u32 mask, u32 (&a)[L], u32 (&b)[L]) {
  UNROLL for (int k = 0; k < L; ++k) {
    const u32 old_a = a[k];
    a[k] = choose(mask, b[k], old_a);
    b[k] = choose(mask, old_a, b[k]);
  }
}

/// Kaliski's almost-inverse: sets v to 2^k / v mod m and returns k, which is below 2 log2 R; or returns -1 if there is
/// no inverse. v may exceed m.
///
/// His four cases are folded into one by swapping, so that the teams of a warp stay together. With a the v that came
/// in, the loop keeps m = u s + v r, which bounds r and s, and a r = -u 2^k and a s = v 2^k mod m, or both negated.
template <class Team, int L>
DEVICE int almost_invert(const Team& team, u32 (&v)[L], const u32* modulus) {
  u32 u[L];
  u32 r[L] = {};
  u32 s[L] = {team.rank() == 0};
  copy(u, modulus);
  u32 negated = 0;
  u32 k = 0;
  for (bool running = !equals(team, v, 0); team.any_in_warp(running); running = !equals(team, v, 0)) {
    const u32 lowest = team.broadcast(v[0], 0);
    const u32 zeros = running ? trailing_zeros(lowest | 1U << 31) : 0;
    shift_right(team, v, zeros);
    shift_left(team, r, zeros);
    k += zeros;

    const u32 odd = 0U - (lowest >> zeros & 1);
    u32 difference[L];
    copy(difference, v);
    const u32 smaller = odd & (subtract(team, difference, u) - 1);
    swap_if(smaller, u, v);
    swap_if(smaller, r, s);
    negated ^= smaller;
    subtract(team, v, u, odd);
    [[maybe_unused]] const u32 overflow = add(team, s, r, odd);
    ASSERT_BOUND(overflow == 0);
  }
  ASSERT_BOUND(k < 2U * 32 * L * team.size());
  copy(v, modulus);
  subtract(team, v, r);
  swap_if(negated, v, r);
  return equals(team, u, 1) ? static_cast<int>(k) : -1;
}

/// x = R^2 / x mod m, which takes the Montgomery form of a number to that of its inverse. Returns whether there is one.
/// The correction is Savaş and Koç's: what 2^k lacks of R^2 is made up by Montgomery multiplications.
template <class Team, int L>
DEVICE bool invert(const Team& team, u32 (&x)[L], const u32* record) {
  const Record layout{L * team.size()};
  const int r_bits = 32 * layout.limbs;
  const int low = L * team.rank();
  const int k = almost_invert(team, x, record + low);

  u32 m[L];
  copy(m, record + low);
  int lacking = k < 0 ? 0 : 2 * r_bits - k;
  // Multiplying by R^2 and then by 2^bits gains a factor of 2^bits.
  ROLLED for (bool second = false; team.any_in_warp(lacking > 0); second = !second) {
    u32 y[L];
    if (second) {
      const int bits = lacking < r_bits ? lacking : r_bits - 1;
      UNROLL for (int j = 0; j < L; ++j) y[j] = low + j == bits / 32 ? 1U << bits % 32 : 0;
      lacking -= bits;
    } else {
      copy(y, record + layout.r_squared() + low);
    }
    team_multiply(team, x, y, m, record[layout.inverse()]);
  }
  return k >= 0;
}

}  // namespace gpucrypt::cuda
