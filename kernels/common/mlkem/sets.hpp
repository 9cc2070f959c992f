// ML-KEM's constants and parameter sets (FIPS 203, sections 2.4 and 8). These are plain data, so that SIMD and CUDA
// files may use them.
#pragma once

#include <cstdint>

namespace gpucrypt::mlkem {

inline constexpr int kN = 256;
inline constexpr int kQ = 3329;
inline constexpr int kMaxK = 4;
/// The noise of a ciphertext is this wide in every set.
inline constexpr int kEta2 = 2;

/// The length of every seed, message, key's hash and shared secret.
inline constexpr int kSeedBytes = 32;
/// A polynomial takes this many bytes for each bit of a coefficient.
inline constexpr int kBytesPerBit = kN / 8;
inline constexpr int kPolynomialBytes = 12 * kBytesPerBit;
/// The output of PRF for one operation. An encryption of ML-KEM-1024 takes the most.
inline constexpr int kMostNoiseBytes = (2 * kMaxK + 1) * 2 * kEta2 * kBytesPerBit;

struct Set {
  int k = 0;
  int eta1 = 0;
  int du = 0;
  int dv = 0;
  /// k polynomials of 12 bits: t, with which a public key begins, or s, with which a private key does.
  int vector_bytes = 0;
  /// t, and the matrix's seed rho.
  int public_key_bytes = 0;
  /// s, the public key, its hash, and the seed z for implicit rejection.
  int private_key_bytes = 0;
  /// u and v.
  int ciphertext_bytes = 0;
};

constexpr Set make_set(int k, int eta1, int du, int dv) {
  const int vector = k * kPolynomialBytes;
  return {k, eta1, du, dv, vector, vector + kSeedBytes, 2 * vector + 3 * kSeedBytes, (k * du + dv) * kBytesPerBit};
}

inline constexpr Set kSet512 = make_set(2, 3, 10, 4);
inline constexpr Set kSet768 = make_set(3, 2, 10, 4);
inline constexpr Set kSet1024 = make_set(4, 2, 11, 5);

/// The standard's zeta^BitRev7(i) for i < 128, where zeta = 17 has order 256. For tables alone: it divides.
constexpr int root_of_unity(int i) {
  int power = 1;
  for (int bit = 0; bit < 7; ++bit) power = power * power % kQ * ((i >> bit & 1) != 0 ? 17 : 1) % kQ;
  return power;
}

/// The inverse transform ends with this factor.
inline constexpr int kInverseOf128 = 3303;
static_assert(128 * kInverseOf128 % kQ == 1);

}  // namespace gpucrypt::mlkem
