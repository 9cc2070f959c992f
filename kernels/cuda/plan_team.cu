// Plans, by a team of threads an item.
#include "kernels/cuda/warp/executor.cuh"

namespace gpucrypt::cuda {

template <int L>
class TeamArithmetic {
 public:
  DEVICE static int team_size(const PlanArguments& batch) { return batch.limbs / L; }

  DEVICE TeamArithmetic(const WarpTeam& team, const u32* record) : team_(team), record_(record) {}

  template <class Target>
  DEVICE void multiply(bool wanted, const Target& target, const Chunk* left, const Chunk* right) const {
    u32 x[L] = {};
    u32 y[L] = {};
    u32 m[L];
    if (wanted) {
      load(x, left, kWarpSize);
      load(y, right, kWarpSize);
    }
    load_modulus(m);
    team_multiply<(L <= 4 ? 2 : 1)>(team_, x, y, m, record_[Record{L * team_.size()}.inverse()]);
    if (wanted) store(target(), x, kWarpSize);
  }

  DEVICE bool invert(bool wanted, Chunk* target, const Chunk* source, const u32* record) const {
    return invert_slot<L>(team_, wanted, target, source, record);
  }

  DEVICE void finish(u32 (&x)[L]) const {
    u32 m[L];
    load_modulus(m);
    reduce_once(team_, x, m);
  }

 private:
  DEVICE void load_modulus(u32 (&m)[L]) const { load(m, chunks(record_ + L * team_.rank())); }

  WarpTeam team_;
  const u32* record_;
};

template <int L, int Warps>
__global__ void __launch_bounds__(Warps* kWarpSize, 1) plan_by_team(const PlanArguments batch) {
  execute_plans<L, TeamArithmetic<L>>(batch);
}

template <int L, int Warps>
static PlanKernel describe() {
  return {make_kernel(plan_by_team<L, Warps>, "plan_by_team"), L, Warps, 0, sizeof(Chunk) * kSlotChunks<L>};
}

PlanKernel team_plan_kernel(int lane_limbs) {
  return with_lane_limbs(lane_limbs, {describe<4, 16>(), describe<12, 12>(), describe<16, 12>()});
}

}  // namespace gpucrypt::cuda
