// ML-KEM's GPU kernels, as the host sees them. Plain C++17.
//
// Keccak does best with a whole state in each thread, and polynomials with a warp to each. So an operation is a few
// launches, which hand seeds, noise and matrices on through device memory.
#pragma once

#include <cstdint>

#include "kernels/common/keccak.hpp"
#include "kernels/common/mlkem/sets.hpp"
#include "kernels/cuda/kernel.hpp"
#include "kernels/cuda/records.hpp"

namespace gpucrypt::cuda::mlkem {

using namespace gpucrypt::mlkem;
using Input = Records<const std::uint8_t>;
using Output = Records<std::uint8_t>;

/// Hashes kSeedBytes of the head, then the tail, and then a nonce of one byte if there is one.
struct HashArguments {
  keccak::Sponge sponge{};  ///< any but SHAKE128
  int items = 0;
  Input head{};
  Input tail{};
  int tail_bytes = 0;  ///< a multiple of 8, as is digest_bytes
  int first_nonce = -1;
  /// For each item, with nonces that count up. They lie end to end.
  int digests = 1;
  int digest_bytes = 0;
  Output digest{};
};

/// A thread for each digest.
Kernel<HashArguments> hash_kernel();
inline constexpr int kHashBlockThreads = 64;

struct MatrixArguments {
  int k = 0;
  int matrices = 0;
  Input rho{};
  /// End to end, each by rows, with two bytes for a coefficient.
  std::uint8_t* entries = nullptr;
};

/// A thread for each entry, in blocks of one warp. It branches on its data, which are public.
Kernel<MatrixArguments> matrix_kernel();

struct PkeArguments {
  Set set{};
  Input matrix{};
  /// PRF's outputs for the nonces 0, 1 and so on.
  Input noise{};
  /// t or s.
  Input key{};
  /// A message to encrypt, or a ciphertext to decrypt.
  Input input{};
  /// The first half of G's output: rho, or the shared secret.
  Input seed{};
  /// A public key, a ciphertext or a message.
  Output output{};
  /// s, or the shared secret.
  Output secret{};
  /// In a decapsulation, encrypt writes no ciphertext. Unless it gets this one, the secret is `rejection`.
  Input expected{};
  Input rejection{};
};

/// K-PKE. A block of one warp for each item.
Kernel<PkeArguments> make_keys_kernel();
Kernel<PkeArguments> encrypt_kernel();
Kernel<PkeArguments> decrypt_kernel();

}  // namespace gpucrypt::cuda::mlkem
