// Arithmetic by a team of lanes, of which rank r holds limbs [r L, (r + 1) L) of each number. R = 2^(32 L size).
// All operands are secret, and every lane of the warp must take part.
//
// A team is a WarpTeam (team.cuh), or a Solo, or the tests' model of a WarpTeam.
#pragma once

#include "kernels/cuda/thread/cios.cuh"

namespace gpucrypt::cuda {

/// A team of one, which needs no other lane.
struct Solo {
  DEVICE static int rank() { return 0; }
};

/// Each lane has just added to x, with `carry` out. Passes those carries up, and returns the one that leaves the team.
template <class Team, int L>
DEVICE u32 ripple(const Team& team, u32 (&x)[L], u32 carry) {
  u32 all = x[0];
  UNROLL for (int k = 1; k < L; ++k) all &= x[k];
  const u64 generate = team.ballot(carry != 0);
  const u64 propagate = team.ballot(all == ~0U);
  const u64 arriving = (2 * generate + propagate) ^ propagate;
  add_limb(x, static_cast<u32>(arriving) >> team.rank() & 1);
  return static_cast<u32>(arriving >> team.size());
}
template <int L>
DEVICE u32 ripple(const Solo& /*team*/, u32 (& /*x*/)[L], u32 carry) {
  return carry;
}

/// x += y & mask, and returns the carry.
template <class Team, int L>
DEVICE u32 add(const Team& team, u32 (&x)[L], const u32 (&y)[L], u32 mask = ~0U) {
  u32 addend[L];
  UNROLL for (int k = 0; k < L; ++k) addend[k] = y[k] & mask;
  return ripple(team, x, add_limbs(x, addend));
}

/// x -= y & mask, and returns 1 if that did not go below zero.
template <class Team, int L>
DEVICE u32 subtract(const Team& team, u32 (&x)[L], const u32 (&y)[L], u32 mask = ~0U) {
  Carry carry;
  carry.add_first(team.rank() == 0, ~0U);  // x + ~y + 1
  UNROLL for (int k = 0; k < L; ++k) x[k] = carry.add_next(x[k], ~(y[k] & mask));
  return ripple(team, x, carry.add_last(0, 0));
}

/// Takes (overflow : x) from below 2m to below m.
template <class Team, int L>
DEVICE void reduce_once(const Team& team, u32 (&x)[L], const u32 (&m)[L], u32 overflow = 0) {
  add(team, x, m, (subtract(team, x, m) | overflow) - 1);
}

/// x = x * y / R mod m, by CIOS. It is below R, and below 2m if x or y was at most m. y may be x.
/// `inverse` is -1/m mod 2^32, and `Owners` lanes' limbs of y are taken in one pass of the loop.
template <int Owners = 1, class Team, int L>
DEVICE void team_multiply(const Team& team, u32 (&x)[L], const u32 (&y)[L], const u32 (&m)[L], u32 inverse) {
  CiosSum<L, L> rows;
  int owner = 0;
  ROLLED do {
    UNROLL for (int pass = 0; pass < Owners; ++pass, ++owner) {
      UNROLL for (int i = 0; i < L; ++i) {
        const u32 lowest = rows.add_row(
            i, team.broadcast(y[i], owner), x, [&](int j) { return m[j]; },
            [&](u32 low) { return team.broadcast(low * inverse, 0); });
        // Each lane's lowest limb moves to the top of the lane below. Rank 0's is zero, and wraps round to the last.
        rows.add_on_top(i, team.broadcast(lowest, team.rank() + 1));
      }
      rows.drop_finished_rows();
    }
  }
  while (owner < team.size());

  // The last lane's pending carry wraps round to rank 0, which holds it back.
  const u32 pending = rows.merge(x);
  const u32 from_below = team.broadcast(pending, team.rank() + team.size() - 1);
  const u32 top = team.broadcast(pending, team.size() - 1);
  const u32 mask = 0U - (top + ripple(team, x, add_limb(x, team.rank() != 0 ? from_below : 0)));

  u32 minus_m[L];
  minus_m[0] = ~m[0] + (team.rank() == 0);  // m is odd, so the 1 carries no further
  UNROLL for (int k = 1; k < L; ++k) minus_m[k] = ~m[k];
  add(team, x, minus_m, mask);
}

}  // namespace gpucrypt::cuda
