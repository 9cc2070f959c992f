// K-PKE (FIPS 203, algorithms 13 to 15), with a warp for each item.
#include <cstdint>

#include "kernels/cuda/memory.cuh"
#include "kernels/cuda/mlkem/kernels.hpp"
#include "kernels/cuda/mlkem/polynomial.cuh"

namespace gpucrypt::cuda::mlkem {
namespace {

constexpr int kSeedWords = kSeedBytes / 4;

template <class Word, class Byte>
__device__ __forceinline__ Word* words_of(const Records<Byte>& records, int offset = 0) {
  return reinterpret_cast<Word*>(record(records, blockIdx.x) + offset);
}

__device__ __forceinline__ Polynomial matrix_entry(const PkeArguments& job, int row, int column) {
  const uint4 pairs = words_of<const uint4>(job.matrix)[(row * job.set.k + column) * kWarpSize + threadIdx.x];
  const std::uint32_t words[] = {pairs.x, pairs.y, pairs.z, pairs.w};
  return make_polynomial([&](int j) { return words[j / 2] >> j % 2 * 16 & 0xffff; });
}

__device__ __forceinline__ Polynomial key_entry(const PkeArguments& job, int index) {
  return decode<kTransformed>(record(job.key, blockIdx.x), index, 12);
}

}  // namespace

// Polynomials 0 to k - 1 of the noise become s, and the others t.
__global__ void __launch_bounds__(kWarpSize) mlkem_make_keys(PkeArguments job) {
  __shared__ Warp warp;
  const int k = job.set.k;
#pragma unroll 1
  for (int i = 0; i < 2 * k; ++i) {
    Polynomial f = warp.transform(sample_noise(record(job.noise, blockIdx.x), i, job.set.eta1));
    if (i < k) {
      warp.set_vector(i, f);
    } else {
      f = f + warp.times_vector(k, [&](int j) { return matrix_entry(job, i - k, j); });
    }
    std::uint32_t* out = i < k ? words_of<std::uint32_t>(job.secret, i * kPolynomialBytes)
                               : words_of<std::uint32_t>(job.output, (i - k) * kPolynomialBytes);
    warp.encode(make_polynomial([&](int j) { return canonical(f.of[j]); }), 12,
                [&](int index, std::uint32_t word) { out[index] = word; });
  }
  if (threadIdx.x < kSeedWords)
    words_of<std::uint32_t>(job.output, job.set.vector_bytes)[threadIdx.x] =
        words_of<const std::uint32_t>(job.seed)[threadIdx.x];
  wipe_shared(&warp, sizeof warp);
}

__global__ void __launch_bounds__(kWarpSize) mlkem_encrypt(PkeArguments job) {
  __shared__ Warp warp;
  const Set& set = job.set;
  const bool compares = job.expected.first != nullptr;
  const std::uint8_t* noise = record(job.noise, blockIdx.x);
#pragma unroll 1
  for (int i = 0; i < set.k; ++i) warp.set_vector(i, warp.transform(sample_noise(noise, i, set.eta1)));
  noise += set.k * 2 * set.eta1 * kBytesPerBit;

  std::uint32_t difference = 0;
#pragma unroll 1
  for (int i = 0; i <= set.k; ++i) {
    const bool is_v = i == set.k;
    const Polynomial product = is_v ? warp.times_vector(set.k, [&](int j) { return key_entry(job, j); })
                                    : warp.times_vector(set.k, [&](int j) { return matrix_entry(job, j, i); });
    Polynomial f = warp.transform_back(product) + sample_noise(noise, i, kEta2);
    if (is_v) f = f + decompress(decode<kPlain>(record(job.input, blockIdx.x), 0, 1), 1);
    const int bits = is_v ? set.dv : set.du;
    const int offset = i * set.du * kBytesPerBit;
    warp.encode(warp.regroup<kPlain, 1>(compress(f, bits)), bits, [&](int index, std::uint32_t word) {
      if (compares) {
        difference |= word ^ words_of<const std::uint32_t>(job.expected, offset)[index];
      } else {
        words_of<std::uint32_t>(job.output, offset)[index] = word;
      }
    });
  }

#pragma unroll
  for (int distance = 1; distance < kWarpSize; distance *= 2) difference |= __shfl_xor_sync(~0U, difference, distance);
  if (threadIdx.x < kSeedWords) {
    std::uint32_t secret = words_of<const std::uint32_t>(job.seed)[threadIdx.x];
    // In assembly, or the compiler would see a choice in it, and might make that a branch.
    std::uint32_t rejected;
    asm("shr.s32 %0, %1, 31;" : "=r"(rejected) : "r"(difference | (0 - difference)));
    if (compares) secret ^= (secret ^ words_of<const std::uint32_t>(job.rejection)[threadIdx.x]) & rejected;
    words_of<std::uint32_t>(job.secret)[threadIdx.x] = secret;
  }
  wipe_shared(&warp, sizeof warp);
}

__global__ void __launch_bounds__(kWarpSize) mlkem_decrypt(PkeArguments job) {
  __shared__ Warp warp;
  const Set& set = job.set;
  const std::uint8_t* ciphertext = record(job.input, blockIdx.x);
#pragma unroll 1
  for (int i = 0; i < set.k; ++i)
    warp.set_vector(i, warp.transform(decompress(decode<kPlain>(ciphertext, i, set.du), set.du)));
  const Polynomial mask = warp.transform_back(warp.times_vector(set.k, [&](int j) { return key_entry(job, j); }));
  const Polynomial v = decompress(decode<kPlain>(ciphertext + set.k * set.du * kBytesPerBit, 0, set.dv), set.dv);
  const Polynomial message = compress(make_polynomial([&](int j) { return v.of[j] - mask.of[j]; }), 1);
  warp.encode(warp.regroup<kPlain, 1>(message), 1,
              [&](int index, std::uint32_t word) { words_of<std::uint32_t>(job.output)[index] = word; });
  wipe_shared(&warp, sizeof warp);
}

Kernel<PkeArguments> make_keys_kernel() { return make_kernel(mlkem_make_keys, "ML-KEM key generation"); }
Kernel<PkeArguments> encrypt_kernel() { return make_kernel(mlkem_encrypt, "ML-KEM encryption"); }
Kernel<PkeArguments> decrypt_kernel() { return make_kernel(mlkem_decrypt, "ML-KEM decryption"); }

}  // namespace gpucrypt::cuda::mlkem
