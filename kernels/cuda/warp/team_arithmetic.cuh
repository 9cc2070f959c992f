// Arithmetic by a team of lanes, of which rank r holds limbs [r L, (r + 1) L) of each number. R = 2^(32 L size).
// All operands are secret, and every lane of the warp must take part.
//
// A team is a WarpTeam (team.cuh), or a SingleLane, or the tests' model of a WarpTeam.
#pragma once

#include "kernels/cuda/thread/cios.cuh"

namespace gpucrypt::cuda {

/// A team of one, which needs no other lane.
struct SingleLane {
  DEVICE static int rank() { return 0; }
};

/// Each lane has just added to x, with `carry` out. Passes those carries up, and returns the one that leaves the team.
template <class Team, int L>
DEVICE u32 propagate_carries(const Team& team, u32 (&x)[L], u32 carry) {
  u32 all = x[0];
  UNROLL for (int k = 1; k < L; ++k) all &= x[k];
  const u64 generate = team.ballot(carry != 0);
  const u64 propagate = team.ballot(all == ~0U);
  ASSERT_BOUND((generate & propagate) <= 1);  // only rank 0, which may start with a carry, can do both
  const u64 arriving = (2 * generate + propagate) ^ propagate;
  add_limb(x, static_cast<u32>(arriving) >> team.rank() & 1);
  return static_cast<u32>(arriving >> team.size());
}
template <int L>
DEVICE u32 propagate_carries(const SingleLane& /*team*/, u32 (& /*x*/)[L], u32 carry) {
  return carry;
}

/// x += y & mask, and returns the carry.
template <class Team, int L>
DEVICE u32 add(const Team& team, u32 (&x)[L], const u32 (&y)[L], u32 mask = ~0U) {
  u32 addend[L];
  UNROLL for (int k = 0; k < L; ++k) addend[k] = y[k] & mask;
  return propagate_carries(team, x, add_limbs(x, addend));
}

/// x -= y & mask, and returns 1 if that did not go below zero.
template <class Team, int L>
DEVICE u32 subtract(const Team& team, u32 (&x)[L], const u32 (&y)[L], u32 mask = ~0U) {
  Carry carry;
  carry.add_first(team.rank() == 0, ~0U);  // x + ~y + 1
  UNROLL for (int k = 0; k < L; ++k) x[k] = carry.add_next(x[k], ~(y[k] & mask));
  return propagate_carries(team, x, carry.add_last(0, 0));
}

/// Whether x < y, for ASSERT_BOUND.
template <class Team, int L>
DEVICE bool is_below(const Team& team, const u32 (&x)[L], const u32 (&y)[L]) {
  u32 difference[L];
  copy(difference, x);
  return subtract(team, difference, y) == 0;
}

/// Takes (overflow : x) from below 2m to below m, and returns 1 if it was not yet.
template <class Team, int L>
DEVICE u32 reduce_once(const Team& team, u32 (&x)[L], const u32 (&m)[L], u32 overflow = 0) {
  const u32 no_borrow = subtract(team, x, m);
  add(team, x, m, (no_borrow | overflow) - 1);
  ASSERT_BOUND(no_borrow + overflow <= 1 && is_below(team, x, m));
  return no_borrow | overflow;
}

struct IgnoreQuotient {
  DEVICE void operator()(int /*owner*/, int /*limb*/, u32 /*value*/) const {}
};

/// out = (rows + x * y + q * m) / R by CIOS, and returns its carry. `rows` starts below R, and see(owner, limb, value)
/// is shown each limb of q. `out` may be x or y.
/// `inverse` is -1/m mod 2^32, and `Owners` lanes' limbs of y are taken in one pass of the loop.
template <int Owners = 1, class Team, int L, class See = IgnoreQuotient>
DEVICE u32 team_divide(const Team& team, u32 (&out)[L], CiosSum<L, L>& rows, const u32 (&x)[L], const u32 (&y)[L],
                       const u32 (&m)[L], u32 inverse, const See& see = {}) {
  int owner = 0;
  ROLLED do {
    UNROLL for (int pass = 0; pass < Owners; ++pass, ++owner) {
      UNROLL for (int i = 0; i < L; ++i) {
        const auto quotient = [&](u32 low) {
          const u32 q = team.broadcast(low * inverse, 0);
          see(owner, i, q);
          return q;
        };
        const u32 lowest = rows.add_row(i, team.broadcast(y[i], owner), x, [&](int j) { return m[j]; }, quotient);
        // Each lane's lowest limb moves to the top of the lane below. Rank 0's is zero, and wraps round to the last.
        rows.add_on_top(i, team.broadcast(lowest, team.rank() + 1));
      }
      rows.drop_finished_rows();
    }
  }
  while (owner < team.size());

  // The last lane's pending carry wraps round to rank 0, which holds it back.
  const u32 pending = rows.merge(out);
  const u32 from_below = team.broadcast(pending, team.rank() + team.size() - 1);
  const u32 top = team.broadcast(pending, team.size() - 1);
  return top + propagate_carries(team, out, add_limb(out, team.rank() != 0 ? from_below : 0));
}

/// x = x * y / R mod m. It is below R, and below 2m if x or y was at most m. y may be x.
template <int Owners = 1, class Team, int L>
DEVICE void team_multiply(const Team& team, u32 (&x)[L], const u32 (&y)[L], const u32 (&m)[L], u32 inverse) {
  CiosSum<L, L> rows;
  const u32 mask = 0U - team_divide<Owners>(team, x, rows, x, y, m, inverse);

  u32 minus_m[L];
  minus_m[0] = ~m[0] + (team.rank() == 0);  // m is odd, so the 1 carries no further
  UNROLL for (int k = 1; k < L; ++k) minus_m[k] = ~m[k];
  [[maybe_unused]] const u32 carry = add(team, x, minus_m, mask);
  ASSERT_BOUND((mask == 0 || mask == ~0U) && carry == 0);  // the sum was below R + m
}

}  // namespace gpucrypt::cuda
