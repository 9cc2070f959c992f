// Kernels with planted faults, for sass_report_test.py. They take the names of real kernels, and so their rules.

enum class Fault {  // NOLINT(performance-enum-size): only a template's argument
  none,
  branch,
  address,
  predicated_load,
  shuffle_lane,
  stack_frame,
  public_load,
  unknown_instruction
};

template <Fault Planted>
__global__ void checksum_results(unsigned* data, unsigned count) {
  const unsigned secret = data[threadIdx.x];
  unsigned result = secret * secret + data[count];
  if constexpr (Planted == Fault::branch) {
#pragma unroll 1
    for (unsigned i = 0; i < secret; ++i) result = result * result + i;
  } else if constexpr (Planted == Fault::address) {
    result += data[secret % 16];
  } else if constexpr (Planted == Fault::predicated_load) {
    asm volatile("{.reg .pred p; setp.eq.u32 p,%1,7; @p ld.global.u32 %0,[%2];}"
                 : "+r"(result)
                 : "r"(secret), "l"(__cvta_generic_to_global(data + 1)));
  } else if constexpr (Planted == Fault::shuffle_lane) {
    result = __shfl_sync(~0U, result, secret);
  } else if constexpr (Planted == Fault::stack_frame) {
    unsigned table[64];
#pragma unroll 1
    for (unsigned i = 0; i < 64; ++i) table[i] = secret * i;
    result += table[count % 64];
  } else if constexpr (Planted == Fault::public_load) {
    result += data[__ldg(data + 1) % 16];
  } else if constexpr (Planted == Fault::unknown_instruction) {
    result = __float_as_uint(__fadd_rn(__uint_as_float(result), __uint_as_float(secret)));
  }
  data[threadIdx.x] = result;
}
template __global__ void checksum_results<Fault::none>(unsigned*, unsigned);
template __global__ void checksum_results<Fault::branch>(unsigned*, unsigned);
template __global__ void checksum_results<Fault::address>(unsigned*, unsigned);
template __global__ void checksum_results<Fault::predicated_load>(unsigned*, unsigned);
template __global__ void checksum_results<Fault::shuffle_lane>(unsigned*, unsigned);
template __global__ void checksum_results<Fault::stack_frame>(unsigned*, unsigned);
template __global__ void checksum_results<Fault::public_load>(unsigned*, unsigned);
template __global__ void checksum_results<Fault::unknown_instruction>(unsigned*, unsigned);

// It has no loop of dp2a, and so breaks its budget.
__global__ void convolve_ternary(unsigned* data) { data[threadIdx.x] = 0; }

// Its loop squares too, and so breaks its budget.
__global__ void checksum_chunks(const uint4* data, unsigned count, unsigned long long* sum) {
  unsigned long long total = 0;
#pragma unroll 1
  for (unsigned i = 0; i < count; ++i) {
    const uint4 v = data[i];
    for (int k = 0; k < 8; ++k) total = total * total + (v.x ^ v.y) * (v.z ^ v.w);
  }
  *sum = total;
}

// The real one has addresses that depend on a secret, which the check must find.
__global__ void convolve_sparse(unsigned* data) { data[threadIdx.x] = 0; }

__global__ void newcomer(unsigned* data) { data[threadIdx.x] = 0; }
