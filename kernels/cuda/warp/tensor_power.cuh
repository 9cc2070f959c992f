// Fixed-window powers, one item a thread, reduced on the tensor cores. A block takes one tile. No branch or address
// depends on a base, exponent or modulus.
#pragma once

#include "kernels/cuda/thread/window.cuh"
#include "kernels/cuda/warp/fold.cuh"

namespace gpucrypt::cuda {

inline constexpr int kTensorWindow = 3;  // the scan is bound by memory, and multiplying is cheaper here than by rows

template <int N>
inline constexpr int kRecordChunks = Record{N}.size_with_matrix() / 4;

/// Shared memory holds the record with its matrix, and then each warp's area.
template <int N>
struct TensorItem {
  const PowerArguments& batch;
  u64 operand;

  DEVICE static const u32* record() { return reinterpret_cast<const u32*>(shared_memory()); }
  DEVICE const u32* exponent() const { return at_address(operand); }
  DEVICE static Chunk* area() { return shared_memory() + kRecordChunks<N> + warp_in_block() * kFoldAreaChunks<N>; }
  DEVICE static Chunk* column() { return area() + lane(); }
  DEVICE Chunk* table() const { return table_of<N, kTensorWindow>(batch, thread_in_grid()); }
  DEVICE static void reduce(u32 (&x)[N]) { reduce_by_matrix(x, area(), record()); }
};

/// The body of a tensor kernel. It is empty below sm_80.
template <int N, class Products>
DEVICE void tensor_power([[maybe_unused]] const PowerArguments& batch) {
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
    fixed_window_power<N, kTensorWindow, Products>(x, batch.exponent_bits, item);
    // Read again, as sm_120 has no registers left to keep the tile in at 1024 bits.
    const Tile again = load_public(batch.tiles + block_now());
    if (const int place = threadIdx.x; place < again.count) {
      store(chunks(batch.results + std::size_t{N} * (again.first + place)), x);
    }
    store<N>(item.column(), {}, kPitch);
    quarter_carries<N>(item.area())[lane()] = {};
  }

  __syncthreads();
  ROLLED for (int c = threadIdx.x; c < kRecordChunks<N>; c += blockDim.x) shared[c] = {};
#endif
}

template <int N, int Warps>
PowerKernel describe_tensor_kernel(void (*function)(PowerArguments), const char* name) {
  return {make_kernel(function, name),
          N,
          Warps,
          sizeof(Chunk) * kFoldAreaChunks<N>,
          sizeof(Chunk) * kTableChunks<N, kTensorWindow>,
          sizeof(Chunk) * kRecordChunks<N>};
}

}  // namespace gpucrypt::cuda
