// Fixed-window powers, one item a thread, reduced on the tensor cores. A block takes one tile.
#include "kernels/cuda/thread/window.cuh"
#include "kernels/cuda/warp/fold.cuh"

namespace gpucrypt::cuda {

constexpr int kWindow = 3;  // the scan is bound by memory, and multiplying is cheaper here than by rows

template <int N>
constexpr int kRecordChunks = Record{N}.size_with_matrix() / 4;

#if __CUDA_ARCH__ >= 800
// Shared memory holds the record with its matrix, and then each warp's area.
template <int N>
struct TensorItem {
  const PowerArguments& batch;
  u64 operand;

  DEVICE static const u32* record() { return reinterpret_cast<const u32*>(shared_memory()); }
  DEVICE const u32* exponent() const { return at_address(operand); }
  DEVICE static Chunk* area() { return shared_memory() + kRecordChunks<N> + warp_in_block() * kFoldAreaChunks<N>; }
  DEVICE static Chunk* column() { return area() + lane(); }
  DEVICE Chunk* table() const { return table_of<N, kWindow>(batch, thread_in_grid()); }
  DEVICE static void reduce(u32 (&x)[N]) { reduce_by_matrix(x, area(), record()); }
};
#endif

template <int N, int Warps>
__global__ void __launch_bounds__(Warps* kWarpSize, 1) power_by_matrix(const PowerArguments batch) {
#if __CUDA_ARCH__ >= 800
  const Tile tile = load_public(batch.tiles + blockIdx.x);
  Chunk* shared = shared_memory();
  ROLLED for (int c = threadIdx.x; c < kRecordChunks<N>; c += blockDim.x) shared[c] = at_address<Chunk>(tile.record)[c];
  __syncthreads();

  const Assignment work(threadIdx.x, 1, tile.count);
  if (!work.warp_is_idle) {
    const std::size_t index = tile.first + work.item;
    const TensorItem<N> item{batch, load_public(&batch.tasks[index].operand)};
    u32 x[N];
    load(x, chunks(batch.bases + index * N));
    fixed_window_power<N, kWindow>(x, batch.exponent_bits, item);
    if (work.stores) store(chunks(batch.results + index * N), x);
    store<N + 4>(item.column(), {}, kPitch);
  }

  __syncthreads();
  ROLLED for (int c = threadIdx.x; c < kRecordChunks<N>; c += blockDim.x) shared[c] = {};
#endif
}

template <int N, int Warps>
static PowerKernel describe() {
  return {make_kernel(power_by_matrix<N, Warps>, "power_by_matrix"),
          N,
          Warps,
          sizeof(Chunk) * kFoldAreaChunks<N>,
          sizeof(Chunk) * kTableChunks<N, kWindow>,
          sizeof(Chunk) * kRecordChunks<N>};
}

PowerKernel tensor_power_kernel(int limbs) {
  return with_lane_limbs(limbs, {describe<32, 12>(), describe<48, 8>(), describe<64, 8>()});
}

}  // namespace gpucrypt::cuda
