// What the papers describe, for study and for their tables. None of it is fit for real secrets: servers use ntru.hpp.
// Polynomials are wide or ternary, as ntru::Ring explains.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "gpucrypt/batch.hpp"
#include "gpucrypt/bytes.hpp"
#include "gpucrypt/engine.hpp"
#include "gpucrypt/export.hpp"
#include "gpucrypt/ntru.hpp"
#include "gpucrypt/results.hpp"
#include "gpucrypt/unified_multiplier.hpp"

namespace gpucrypt::study {

/// How to multiply by a ternary polynomial r.
enum class Method : std::uint8_t {
  /// As ntru::convolve_ternary does.
  constant_time,
  /// All n^2 products, also in constant time. On a GPU, the first kernel of Wong, Goi, Lee and Phan (2017).
  naive,
  /// Their second kernel, which visits only r's non-zero coefficients. Its addresses and its time SHOW r.
  sparse,
  /// UnifiedMultiplier, on the host whatever the back end. It makes no promise about time.
  unified,
};

/// ntru::convolve_ternary by a method of one's choice.
GPUCRYPT_API void convolve_ternary(const Engine& engine, const ntru::Ring& ring, const Batch& r, const Batch& h,
                                   Method method, Results& products);

[[nodiscard]] inline Results convolve_ternary(const Engine& engine, const ntru::Ring& ring, const Batch& r,
                                              const Batch& h, Method method) {
  Results products;
  convolve_ternary(engine, ring, r, h, method, products);
  return products;
}

/// Classic NTRU, with p = 3. It has no padding, and falls to chosen ciphertexts.
enum class ClassicParams : std::uint8_t {
  n401,  ///< q = 2048 and f = 1 + 3F. Decryption never fails.
  n503,  ///< q = 256. About one decryption in 20,000 gives a wrong message, and nothing shows it.
};

GPUCRYPT_API ntru::Ring ring_of(ClassicParams params);

struct ClassicPublicKey {
  ClassicParams params = ClassicParams::n401;
  Bytes h{};  ///< 3g/f, wide
};

struct ClassicPrivateKey {
  ClassicPublicKey public_key{};
  SecretBytes f{};          ///< ternary; for n401, F
  SecretBytes f_inverse{};  ///< 1/f mod 3, wide; empty for n401, where it is 1
};

struct ClassicOptions {
  /// Method::sparse shows g in key creation, r in encryption and f in decryption.
  Method method = Method::constant_time;
  /// For encryption: each item's ternary r. If there are none, they are drawn with the set's weight.
  Batch blinding{};
};

/// `count` new keys. The inversions run on the host's threads, and h = 3g/f by the chosen method.
[[nodiscard]] GPUCRYPT_API std::vector<ClassicPrivateKey> create_keys(const Engine& engine, ClassicParams params,
                                                                      std::size_t count,
                                                                      const ClassicOptions& options = {});

/// e = r * h + m, wide, for each ternary message. The keys of a call have one parameter set.
/// An item fails, alone, with Status::wrong_length or Status::out_of_range.
GPUCRYPT_API void encrypt(const Engine& engine, const OneOrEach<ClassicPublicKey>& keys, const Batch& messages,
                          Results& ciphertexts, const ClassicOptions& options = {});

[[nodiscard]] inline Results encrypt(const Engine& engine, const OneOrEach<ClassicPublicKey>& keys,
                                     const Batch& messages, const ClassicOptions& options = {}) {
  Results ciphertexts;
  encrypt(engine, keys, messages, ciphertexts, options);
  return ciphertexts;
}

/// The reverse. The engine's counters count each product, and n503 takes two.
GPUCRYPT_API void decrypt(const Engine& engine, const OneOrEach<ClassicPrivateKey>& keys, const Batch& ciphertexts,
                          Results& messages, const ClassicOptions& options = {});

[[nodiscard]] inline Results decrypt(const Engine& engine, const OneOrEach<ClassicPrivateKey>& keys,
                                     const Batch& ciphertexts, const ClassicOptions& options = {}) {
  Results messages;
  decrypt(engine, keys, ciphertexts, messages, options);
  return messages;
}

}  // namespace gpucrypt::study
