// Fixed-window powers by a team of threads an item. The team's size is an argument, so one kernel serves many sizes.
// No branch or address depends on a base, exponent or modulus.
#include "kernels/cuda/warp/team_power.cuh"

namespace gpucrypt::cuda {

template <int L, int Window, int Warps>
__global__ void __launch_bounds__(Warps* kWarpSize, 1) power_by_team(const PowerArguments batch) {
  const WarpTeam team(batch.limbs / L);
  const Assignment work(thread_in_grid(), team.size(), batch.count);
  if (work.warp_is_idle) return;
  const Task task = load_public(batch.tasks + work.item);
  const std::size_t offset = work.item * batch.limbs;
  team_power<L, Window, false>(team, work.stores ? batch.results + offset : nullptr, batch.bases + offset,
                               at_address(task.operand), batch.exponent_bits, at_address(task.record));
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
