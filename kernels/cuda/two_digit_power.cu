// Fixed-window powers modulo a square, by a team of threads an item. No branch or address depends on a base, exponent
// or modulus.
#include "kernels/cuda/residue_lane.cuh"
#include "kernels/cuda/thread/window.cuh"

namespace gpucrypt::cuda {

// A lane's part of its team's table. In shared memory it would leave room for three warps on a multiprocessor, so it
// lies in global memory, as [entry][chunk][lane].
template <int L>
class TwoDigitTable {
 public:
  static constexpr int kEntries = 1 << kResidueWindow;
  static constexpr int kDigitPitch = L / 4 * kWarpSize;
  static constexpr int kChunksPerWarp = kEntries * 2 * kDigitPitch;

  DEVICE explicit TwoDigitTable(void* tables)
      : chunks_(static_cast<Chunk*>(tables) +
                std::size_t{static_cast<u32>(thread_in_grid()) / kWarpSize} * kChunksPerWarp + lane()) {}

  DEVICE void set(int entry, const u32 (&x)[2][L]) const {
    UNROLL for (int d = 0; d < 2; ++d) store(chunks_ + (2 * entry + d) * kDigitPitch, x[d], kWarpSize);
  }

  DEVICE void look_up(u32 digit, u32 (&x)[2][L]) const {
    const Chunk* next = chunks_;
    ROLLED for (int entry = 0; entry < kEntries; ++entry) {
      u32 candidate[2][L];
      UNROLL for (u32* limbs : candidate) {
        UNROLL for (int k = 0; k < L; k += 4, next += kWarpSize) unpack(limbs + k, load_global_volatile(next));
      }
      ResidueLane<L, 2>::assign_if(Schedule<kResidueWindow>::mask(entry, digit), x, candidate);
    }
  }

 private:
  Chunk* chunks_;
};

// Records are in Montgomery's form, so it leaves out the schedule's first and last steps.
template <int L>
__global__ void __launch_bounds__(kResidueWarps* kWarpSize) two_digit_power(const ResidueArguments batch) {
  const ResidueLane<L, 2> lane(batch);
  if (lane.work.warp_is_idle) return;
  const TwoDigitTable<L> table(batch.tables);
  u32 x[2][L];
  lane.read(x, lane.one());
  table.set(0, x);
  lane.read(x, lane.own(batch.first));
  table.set(1, x);

  const Schedule<kResidueWindow> schedule(batch.exponent_bits);
  ROLLED for (int step = schedule.kFirst + 1; step < schedule.last(); ++step) {
    u32 y[2][L] = {};
    if (schedule.squares(step)) {
      lane.two_digits().start_square(x, y);
    } else {
      table.look_up(schedule.digit(step, lane.own(batch.second)), y);
      if (step == 0) lane.read(x, lane.one());
      lane.two_digits().start_product(x, y);
    }
    lane.two_digits().finish_product(x, y);
    if (step < 0) table.set(step + schedule.kEntries, x);
  }
  lane.finish(x);
}

template <int L>
static ResidueKernel describe() {
  return {make_kernel(two_digit_power<L>, "two_digit_power"), L, kResidueWarps, 0,
          sizeof(Chunk) * TwoDigitTable<L>::kChunksPerWarp};
}

ResidueKernel two_digit_power_kernel(int lane_limbs) {
  return with_lane_limbs(lane_limbs, {describe<12>(), describe<16>()});
}

}  // namespace gpucrypt::cuda
