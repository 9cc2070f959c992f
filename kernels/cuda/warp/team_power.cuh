// The fixed-window method, by a team of threads an item. No branch or address depends on a base, exponent or modulus.
#pragma once

#include "kernels/cuda/thread/window.cuh"
#include "kernels/cuda/warp/team.cuh"

namespace gpucrypt::cuda {

// A lane's part of its team's table, in shared memory. It is volatile so that a scan reads every entry.
template <int L, int Window>
class LaneTable {
 public:
  static constexpr int kLimbsPerWarp = (L << Window) * kWarpSize;

  DEVICE LaneTable() : limbs_(reinterpret_cast<u32*>(shared_memory()) + warp_in_block() * kLimbsPerWarp + lane()) {}

  DEVICE void set(int entry, const u32 (&x)[L]) { UNROLL for (int k = 0; k < L; ++k) limb(entry, k) = x[k]; }
  DEVICE void get(int entry, u32 (&x)[L]) { UNROLL for (int k = 0; k < L; ++k) x[k] = limb(entry, k); }

  DEVICE void look_up(u32 digit, u32 (&x)[L]) {
    get(0, x);
    UNROLL for (int entry = 1; entry < 1 << Window; ++entry) {
      const u32 keep = Schedule<Window>::mask(entry, digit);
      UNROLL for (int k = 0; k < L; ++k) x[k] = choose(keep, limb(entry, k), x[k]);
    }
  }

  DEVICE void wipe() { ROLLED for (int entry = 0; entry < 1 << Window; ++entry) set(entry, {}); }

 private:
  DEVICE volatile u32& limb(int entry, int k) { return limbs_[(entry * L + k) * kWarpSize]; }

  volatile u32* limbs_;
};

/// result = base^exponent mod m, below m. With InForm, both are in Montgomery form. `result` is null for a team that
/// stores nothing.
template <int L, int Window, bool InForm>
DEVICE void team_power(const WarpTeam& team, u32* result, const u32* base, const u32* exponent, int exponent_bits,
                       const u32* record) {
  constexpr int kOwners = L <= 2 ? 4 : L <= 4 ? 2 : 1;  // at least 8 rows in a pass, where teams are large enough
  const Record layout{L * team.size()};
  const int low = team.rank() * L;
  const u32 inverse = record[layout.inverse()];

  LaneTable<L, Window> table;
  u32 x[L];
  u32 y[L];
  u32 m[L];
  copy(x, base + low);
  copy(m, record + low);
  copy(y, record + layout.one() + low);
  table.set(0, y);

  const Schedule<Window> schedule(exponent_bits);
  ROLLED for (int step = schedule.kFirst; step <= schedule.last(); ++step) {
    if (schedule.squares(step)) {
      copy(y, x);
    } else if (InForm && (step == schedule.kFirst || step == schedule.last())) {
      table.get(0, y);
    } else if (step == schedule.kFirst) {
      copy(y, record + layout.r_squared() + low);
    } else if (step == schedule.last()) {
      UNROLL for (int k = 0; k < L; ++k) y[k] = low + k == 0;
    } else {
      table.look_up(schedule.digit(step, exponent), y);
      if (step == 0) table.get(0, x);
    }
    team_multiply<kOwners>(team, x, y, m, inverse);
    if (step < 0) table.set(step + schedule.kEntries, x);
  }
  reduce_once(team, x, m);
  if (result != nullptr) {
    UNROLL for (int k = 0; k < L; ++k) result[low + k] = x[k];
  }
  table.wipe();
}

}  // namespace gpucrypt::cuda
