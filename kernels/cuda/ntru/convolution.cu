#include <cstdint>

#include "kernels/cuda/ntru/kernels.hpp"
#include "kernels/cuda/ntru/product.cuh"

namespace gpucrypt::cuda::ntru {
namespace {

extern __shared__ uint4 shared[];

__device__ __forceinline__ const std::uint16_t* words_of(const Records<const std::uint8_t>& records, int item) {
  return reinterpret_cast<const std::uint16_t*>(record(records, item));
}

// Coefficient `index` of the result, given that of r * h.
__device__ __forceinline__ std::uint32_t finished(const ConvolutionArguments& job, int item, int index,
                                                  std::uint32_t sum) {
  if (job.addend.first != nullptr) sum += static_cast<std::int8_t>(record(job.addend, item)[index]);
  return sum & ((1U << job.log_q) - 1);
}

// What Wong's kernels have in common. `sum(h_at)` gives this thread's coefficient, where h_at(j) is that of x^j * h.
template <class Sum>
__device__ __forceinline__ void a_thread_a_coefficient(const ConvolutionArguments& job, const Sum& sum) {
  const int n = job.shape.n;
  const int i = threadIdx.x;
  std::uint16_t* h = reinterpret_cast<std::uint16_t*>(shared) + n;
  h[i] = words_of(job.h, blockIdx.x)[i];
  __syncthreads();
  const std::uint32_t coefficient = sum([&](int j) -> std::uint32_t { return h[i >= j ? i - j : i - j + n]; });
  reinterpret_cast<std::uint16_t*>(record(job.result, blockIdx.x))[i] = finished(job, blockIdx.x, i, coefficient);
  wipe_shared(shared, 4 * n);
}

template <bool kTernary>
__device__ __forceinline__ void tuned(const ConvolutionArguments& job) {
  const ProductShape& shape = job.shape;
  const int slots = blockDim.x / shape.threads;
  const int slot = threadIdx.x / shape.threads;
  const int thread = threadIdx.x % shape.threads;
  // Spare slots of the last block repeat its last item, so that all threads reach the barriers.
  const int own_item = blockIdx.x * slots + slot;
  const int item = min(own_item, job.items - 1);
  const bool shared_h = job.h.stride == 0;

  uint4* r = shared + slot * (shape.r_bytes / 16);
  uint4* g = shared + (slots * shape.r_bytes + (shared_h ? 0 : slot * shape.h_bytes)) / 16;
  const std::uint16_t* h = words_of(job.h, item);
#pragma unroll 1
  for (int i = shared_h ? threadIdx.x : thread; i < shape.n; i += shared_h ? blockDim.x : shape.threads) {
    stage_h(g, shape, i, h[i]);
  }
  const auto times_h = [&](const auto& r_at) {
#pragma unroll 1
    for (int i = thread; i < shape.r_bytes; i += shape.threads) {
      reinterpret_cast<std::uint8_t*>(r)[i] = i < shape.n ? r_at(i) : 0;
    }
    __syncthreads();
    return multiply_staged(r, g, shape, thread);
  };

  Coefficients product;
  if constexpr (kTernary) {
    product = times_h([&](int i) { return record(job.r, item)[i]; });
  } else {
    const Coefficients low = times_h([&](int i) { return words_of(job.r, item)[i]; });
    __syncthreads();
    const Coefficients high = times_h([&](int i) { return high_byte(words_of(job.r, item)[i]); });
    product = make_coefficients([&](int d) { return low.of[d] + (high.of[d] << 8); });
  }
  if (own_item == item) {
    const auto pair = [&](int d) {
      const int index = kCoefficientsPerThread * thread + d;
      return finished(job, item, index, product.of[d]) | finished(job, item, index + 1, product.of[d + 1]) << 16;
    };
    reinterpret_cast<uint4*>(record(job.result, item))[thread] = {pair(0), pair(2), pair(4), pair(6)};
  }
  wipe_shared(shared, slots * shape.r_bytes + (shared_h ? 1 : slots) * shape.h_bytes);
}

}  // namespace

__global__ void __launch_bounds__(kMaxRingSize) convolve_naive(ConvolutionArguments job) {
  auto* r = reinterpret_cast<std::int16_t*>(shared);
  // NOLINTNEXTLINE(bugprone-signed-char-misuse): a trit is signed
  r[threadIdx.x] = static_cast<std::int8_t>(record(job.r, blockIdx.x)[threadIdx.x]);
  a_thread_a_coefficient(job, [&](const auto& h_at) {
    std::uint32_t sum = 0;
    for (int j = 0; j < job.shape.n; ++j) sum += r[j] * h_at(j);
    return sum;
  });
}

// Its branches and addresses show r.
__global__ void __launch_bounds__(kMaxRingSize) convolve_sparse(ConvolutionArguments job) {
  const std::uint16_t* list = words_of(job.r, blockIdx.x);
  const int ones = list[0];
  const int non_zeros = list[1];
  auto* positions = reinterpret_cast<std::uint16_t*>(shared);
  if (threadIdx.x < non_zeros) positions[threadIdx.x] = list[2 + threadIdx.x];
  a_thread_a_coefficient(job, [&](const auto& h_at) {
    std::uint32_t sum = 0;
    for (int k = 0; k < ones; ++k) sum += h_at(positions[k]);
    for (int k = ones; k < non_zeros; ++k) sum -= h_at(positions[k]);
    return sum;
  });
}

__global__ void __launch_bounds__(kTunedBlockThreads) convolve_ternary(ConvolutionArguments job) { tuned<true>(job); }
__global__ void __launch_bounds__(kTunedBlockThreads) convolve_wide(ConvolutionArguments job) { tuned<false>(job); }

Kernel<ConvolutionArguments> naive_kernel() { return make_kernel(convolve_naive, "naive convolution"); }
Kernel<ConvolutionArguments> sparse_kernel() { return make_kernel(convolve_sparse, "sparse convolution"); }
Kernel<ConvolutionArguments> ternary_kernel() { return make_kernel(convolve_ternary, "ternary convolution"); }
Kernel<ConvolutionArguments> wide_kernel() { return make_kernel(convolve_wide, "wide convolution"); }

}  // namespace gpucrypt::cuda::ntru
