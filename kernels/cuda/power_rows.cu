// Fixed-window powers, one item a thread, each with a modulus of its own or a shared one.
#include "kernels/cuda/thread/window.cuh"
#include "kernels/cuda/warp/team.cuh"

namespace gpucrypt::cuda {

constexpr int kWindow = 4;

// Each address is worked out afresh where it is used. At 1024 bits there are no registers left to keep them in.
template <int N>
struct RowsItem {
  const PowerArguments& batch;

  DEVICE const u32* record() const { return at_address(load_public(&batch.tasks[thread_in_grid_now()].record)); }
  DEVICE const u32* exponent() const { return at_address(load_public(&batch.tasks[thread_in_grid_now()].operand)); }
  DEVICE static Chunk* column() { return shared_memory() + warp_in_block() * (N / 4 * kPitch) + lane(); }
  DEVICE Chunk* table() const { return table_of<N, kWindow>(batch, thread_in_grid_now()); }
  DEVICE void reduce(u32 (&x)[N]) const { reduce_by_rows(x, column(), record()); }
};

template <int N, int Warps>
__global__ void __launch_bounds__(Warps* kWarpSize, 1) power_by_rows(const PowerArguments batch) {
  if (thread_in_grid() >= batch.count) return;
  const RowsItem<N> item{batch};
  u32 x[N];
  load(x, chunks(batch.bases + std::size_t{N} * thread_in_grid()));
  fixed_window_power<N, kWindow>(x, batch.exponent_bits, item);
  store(chunks(batch.results + std::size_t{N} * thread_in_grid_now()), x);
  store<N>(item.column(), {}, kPitch);
}

template <int N, int Warps>
static PowerKernel describe() {
  return {make_kernel(power_by_rows<N, Warps>, "power_by_rows"), N, Warps, sizeof(Chunk) * (N / 4 * kPitch),
          sizeof(Chunk) * kTableChunks<N, kWindow>};
}

PowerKernel rows_power_kernel(int limbs) {
  return with_lane_limbs(limbs, {describe<16, 16>(), describe<32, 16>(), describe<48, 8>(), describe<64, 8>()});
}

}  // namespace gpucrypt::cuda
