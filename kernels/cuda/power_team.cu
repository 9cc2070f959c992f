// Fixed-window powers by a team of threads an item. The team's size is an argument, so one kernel serves many sizes.
// No branch or address depends on a base, exponent or modulus.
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

template <int L, int Window, int Warps>
__global__ void __launch_bounds__(Warps* kWarpSize, 1) power_by_team(const PowerArguments batch) {
  constexpr int kOwners = L <= 2 ? 4 : L <= 4 ? 2 : 1;  // at least 8 rows in a pass, where teams are large enough
  const WarpTeam team(batch.limbs / L);
  const Assignment work(thread_in_grid(), team.size(), batch.count);
  if (work.warp_is_idle) return;
  const Task task = load_public(batch.tasks + work.item);
  const Record layout{batch.limbs};
  const int low = team.rank() * L;
  const u32* record = at_address(task.record);
  const u32 inverse = record[layout.inverse()];

  LaneTable<L, Window> table;
  u32 x[L];
  u32 y[L];
  u32 m[L];
  copy(x, batch.bases + work.item * batch.limbs + low);
  copy(m, record + low);
  copy(y, record + layout.one() + low);
  table.set(0, y);

  const Schedule<Window> schedule(batch.exponent_bits);
  ROLLED for (int step = schedule.kFirst; step <= schedule.last(); ++step) {
    if (schedule.squares(step)) {
      copy(y, x);
    } else if (step == schedule.kFirst) {
      copy(y, record + layout.r_squared() + low);
    } else if (step == schedule.last()) {
      UNROLL for (int k = 0; k < L; ++k) y[k] = low + k == 0;
    } else {
      table.look_up(schedule.digit(step, at_address(task.operand)), y);
      if (step == 0) table.get(0, x);
    }
    team_multiply<kOwners>(team, x, y, m, inverse);
    if (step < 0) table.set(step + schedule.kEntries, x);
  }
  reduce_once(team, x, m);
  if (work.stores) {
    UNROLL for (int k = 0; k < L; ++k) batch.results[work.item * batch.limbs + low + k] = x[k];
  }
  table.wipe();
}

template <int L, int Window, int Warps>
static PowerKernel describe() {
  return {make_kernel(power_by_team<L, Window, Warps>, "power_by_team"), L, Warps,
          sizeof(u32) * LaneTable<L, Window>::kLimbsPerWarp};
}

PowerKernel team_power_kernel(int lane_limbs) {
  return with_lane_limbs(lane_limbs, {describe<2, 4, 32>(), describe<4, 4, 24>(), describe<6, 4, 16>(),
                                      describe<8, 4, 12>(), describe<12, 3, 16>(), describe<16, 3, 12>()});
}

}  // namespace gpucrypt::cuda
