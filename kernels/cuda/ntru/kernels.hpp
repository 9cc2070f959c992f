// NTRU's GPU kernels, as the host sees them. Plain C++17.
#pragma once

#include <cstdint>

#include "kernels/common/ntru/work.hpp"
#include "kernels/cuda/kernel.hpp"
#include "kernels/cuda/records.hpp"

namespace gpucrypt::cuda::ntru {

/// The tuned product gives each thread this many neighbouring coefficients.
inline constexpr int kCoefficientsPerThread = 8;

/// The sizes of a tuned product (product.cuh).
struct ProductShape {
  int n = 0;
  int threads = 0;  ///< for one item
  int r_bytes = 0;  ///< r in shared memory, with at least one zero after it
  int h_bytes = 0;  ///< h in shared memory, reversed and repeated
};

constexpr ProductShape product_shape(int n) {
  const int threads = (n + kCoefficientsPerThread - 1) / kCoefficientsPerThread;
  const int r_bytes = n / 16 * 16 + 16;
  return {n, threads, r_bytes, 2 * (kCoefficientsPerThread * threads + r_bytes)};
}

struct ConvolutionArguments {
  ProductShape shape;
  int log_q = 0;
  int items = 0;
  /// For the sparse kernel, 16-bit numbers: how many ones r has, how many non-zeros, and their positions, ones first.
  Records<const std::uint8_t> r;
  Records<const std::uint8_t> h;
  Records<const std::uint8_t> addend;  ///< null if there is none
  Records<std::uint8_t> result;
};

/// Wong, Goi, Lee and Phan (2017): a block an item and a thread a coefficient. Shared memory: 4n bytes.
Kernel<ConvolutionArguments> naive_kernel();
Kernel<ConvolutionArguments> sparse_kernel();

/// Constant time. A block has shape.threads threads for each of its items, and kTunedBlockThreads at most.
/// Shared memory: r_bytes for each item, and h_bytes for each h.
Kernel<ConvolutionArguments> ternary_kernel();
Kernel<ConvolutionArguments> wide_kernel();
inline constexpr int kTunedBlockThreads = 256;

struct KemArguments {
  KemSet set;
  ProductShape shape;
  int items = 0;
  Records<const std::uint8_t> key;
  Records<const std::uint8_t> input;
  Records<std::uint8_t> ciphertext;
  Records<std::uint8_t> secret;
  /// What one kernel leaves for the next: r and m, packed, and from decrypt a word that is 0 if they are genuine.
  Records<std::uint8_t> trits;
  std::uint32_t* faults = nullptr;
};

/// A block an item, of shape.threads rounded up to whole warps.
Kernel<KemArguments> encrypt_kernel();
Kernel<KemArguments> decrypt_kernel();
/// A thread an item. It hashes the trits into the secret, or rejects if `faults` is there and says so.
Kernel<KemArguments> secret_kernel();
inline constexpr int kSecretBlockThreads = 64;

}  // namespace gpucrypt::cuda::ntru
