// What lies around the powers in a private operation by the CRT. No branch or address depends on a number.
#include "kernels/cuda/warp/team.cuh"
#include "kernels/cuda/warp/team_arithmetic.cuh"

namespace gpucrypt::cuda {

constexpr int kCombineWarps = 16;

template <int L>
__global__ void __launch_bounds__(kCombineWarps* kWarpSize, 1) combine(const CombineArguments batch) {
  const WarpTeam team(batch.limbs / L);
  const Assignment work(thread_in_grid(), team.size(), batch.count);
  if (work.warp_is_idle) return;
  const u32* record = at_address(load_public(batch.tasks + work.item).record);
  const int low = team.rank() * L;

  u32 m[L];
  u32 sum[L] = {};
  copy(m, record + low);
  ROLLED for (int index = 0; index < 2; ++index) {
    const Term term = index == 0 ? batch.first : batch.second;
    u32 x[L];
    u32 factor[L];
    UNROLL for (int k = 0; k < L; ++k) x[k] =
        low + k < term.limbs ? term.numbers[work.item * term.stride + low + k] : 0;
    copy(factor, record + term.factor + low);
    team_multiply(team, x, factor, m, record[Record{batch.limbs}.inverse()]);
    reduce_once(team, x, m);
    reduce_once(team, sum, m, add(team, sum, x));
  }
  if (work.stores) {
    UNROLL for (int k = 0; k < L; ++k) batch.results[work.item * batch.limbs + low + k] = sum[k];
  }
}

// Calls visit(c, chunk) on the way, so that the very limbs that are summed can be used.
template <class Visit>
DEVICE u64 checksum(const u32* number, int limbs, Visit visit) {
  u64 sum = 0;
  ROLLED for (int c = limbs / 4 - 1; c >= 0; --c) {
    const Chunk chunk = chunks(number)[c];
    visit(c, chunk);
    u32 four[4];
    unpack(four, chunk);
    UNROLL for (int k = 3; k >= 0; --k) sum = (sum + four[k]) * kChecksumBase;
  }
  return sum + kChecksumBase;
}

__global__ void checksum_results(const VerifyArguments batch) {
  if (thread_in_grid() >= batch.count) return;
  const std::size_t item = thread_in_grid();
  batch.sums[item].result = checksum(batch.results + item * batch.limbs, batch.limbs, [](int, Chunk) {});
}

__global__ void verify_results(const VerifyArguments batch) {
  if (thread_in_grid() >= batch.count) return;
  const std::size_t item = thread_in_grid();
  const std::size_t first = item * batch.limbs;
  u32 difference = 0;
  const u64 sum = checksum(batch.inputs + first, batch.limbs, [&](int c, Chunk input) {
    const Chunk recovered = chunks(batch.recovered + first)[c];
    difference |= (input.x ^ recovered.x) | (input.y ^ recovered.y) | (input.z ^ recovered.z) | (input.w ^ recovered.w);
  });
  Carry carry;
  carry.add_first(difference, ~0U);  // carries unless the difference is zero
  const u32 wrong = 0U - carry.add_last(0, 0);
  batch.sums[item].input = sum ^ (u64{wrong} << 32 | wrong);
  Chunk* result = chunks(batch.results + first);
  ROLLED for (int c = 0; c < batch.limbs / 4; ++c) {
    const Chunk v = result[c];
    result[c] = {choose(wrong, 0, v.x), choose(wrong, 0, v.y), choose(wrong, 0, v.z), choose(wrong, 0, v.w)};
  }
}

template <int L>
static CombineKernel describe() {
  return {make_kernel(combine<L>, "combine"), L, kCombineWarps};
}

CombineKernel combine_kernel(int lane_limbs) { return with_lane_limbs(lane_limbs, {describe<6>(), describe<8>()}); }
Kernel<VerifyArguments> checksum_results_kernel() { return make_kernel(checksum_results, "checksum_results"); }
Kernel<VerifyArguments> verify_results_kernel() { return make_kernel(verify_results, "verify_results"); }

}  // namespace gpucrypt::cuda
