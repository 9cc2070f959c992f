// What NTRU's kernels are asked to do. These are plain data, so that SIMD and CUDA files may use them.
//
// A wide polynomial is N coefficients of two bytes, little-endian. A ternary one is N signed bytes: -1, 0 or 1.
// No output overlaps an input.
#pragma once

#include <cstdint>

namespace gpucrypt {

inline constexpr int kMaxRingSize = 1024;

enum class ConvolutionMethod : std::uint8_t {
  constant_time,  ///< The fastest way whose branches and addresses depend on sizes alone.
  naive,          ///< N^2 products. Also constant-time.
  sparse,         ///< Visits the non-zero coefficients of r, and so shows them.
};

/// What the items of a convolution in Z_q[x]/(x^n - 1) have in common.
struct Convolution {
  int n = 0;  ///< 1 to kMaxRingSize
  int log_q = 0;
  bool ternary = true;  ///< Whether r is. It must be, for any method but constant_time.
  bool shared_h = false;
  bool has_addend = false;
  ConvolutionMethod method = ConvolutionMethod::constant_time;
};

/// result = r * h + addend. All are secret, but for r under the sparse method.
struct ConvolutionItem {
  const std::uint8_t* r = nullptr;
  const std::uint8_t* h = nullptr;       ///< wide
  const std::uint8_t* addend = nullptr;  ///< ternary
  std::uint8_t* result = nullptr;        ///< wide
  const Convolution* shape = nullptr;
};

inline constexpr int kKemSecretBytes = 32;

/// A parameter set of the KEM.
struct KemSet {
  int n = 0;
  int log_q = 0;
  /// HPS: how many coefficients of m are not zero. 0 means HRSS.
  int weight = 0;
  /// n - 1 trits, five a byte. Even in all four sets, which the lane kernels rely on.
  int trit_bytes = 0;
  /// n - 1 coefficients of log_q bits: a public key, a ciphertext, or 1/h.
  int packed_bytes = 0;
  /// f, 1/f mod 3, 1/h, and the key for implicit rejection.
  int private_key_bytes = 0;
  /// The random bytes behind a pair of polynomials: (f, g) or (r, m).
  int sample_bytes = 0;
};

/// The sampler of fixed weight sorts its trits by random keys of this many bits.
inline constexpr int kSortKeyBits = 30;

constexpr KemSet make_kem_set(int n, int log_q, int weight) {
  const int trit_bytes = (n - 1 + 4) / 5;
  const int packed_bytes = ((n - 1) * log_q + 7) / 8;
  const int second_sample_bytes = weight == 0 ? n - 1 : (n - 1) * kSortKeyBits / 8;
  return {n,
          log_q,
          weight,
          trit_bytes,
          packed_bytes,
          2 * trit_bytes + packed_bytes + kKemSecretBytes,
          n - 1 + second_sample_bytes};
}

// The weight of an HPS set is q/8 - 2.
inline constexpr KemSet kHps2048509 = make_kem_set(509, 11, 254);
inline constexpr KemSet kHps2048677 = make_kem_set(677, 11, 254);
inline constexpr KemSet kHps4096821 = make_kem_set(821, 12, 510);
inline constexpr KemSet kHrss701 = make_kem_set(701, 13, 0);

/// One encapsulation or decapsulation. Only public keys and ciphertexts are public.
struct KemItem {
  const std::uint8_t* key = nullptr;    ///< public to encapsulate, private to decapsulate
  const std::uint8_t* input = nullptr;  ///< sample_bytes random bytes to encapsulate, or the ciphertext
  std::uint8_t* ciphertext = nullptr;   ///< written by an encapsulation
  std::uint8_t* secret = nullptr;
  const KemSet* shape = nullptr;
};

}  // namespace gpucrypt
