// NTRU: the key encapsulation of round 3 of NIST's process, and the convolution behind it.
//
// NIST went on to standardise ML-KEM, not NTRU. In this header no branch or address depends on a private key, on
// randomness, on a shared secret, on whether a ciphertext is genuine, or on a coefficient.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string_view>

#include "gpucrypt/batch.hpp"
#include "gpucrypt/bytes.hpp"
#include "gpucrypt/engine.hpp"
#include "gpucrypt/export.hpp"
#include "gpucrypt/results.hpp"

namespace gpucrypt::ntru {

/// Later releases may add values.
enum class Params : std::uint8_t { hps2048509, hps2048677, hps4096821, hrss701 };

/// A parameter set's name, and its lengths in bytes.
struct ParamsInfo {
  std::string_view name{};  ///< such as "ntruhps2048509"
  std::size_t public_key = 0;
  std::size_t private_key = 0;
  std::size_t ciphertext = 0;
  std::size_t secret = 0;
  std::size_t key_randomness = 0;
  std::size_t encapsulation_randomness = 0;
};

GPUCRYPT_API ParamsInfo info(Params params);
/// Throws unless this is one of the four names.
GPUCRYPT_API Params params_named(std::string_view name);

namespace detail {
struct PublicKeyState;
struct PrivateKeyState;
}  // namespace detail

/// Copies are handles to the same key, and threads may share it.
class GPUCRYPT_API PublicKey {
 public:
  /// The specification's encoding. Throws ErrorCode::bad_key for a wrong length, and names what that length would fit.
  PublicKey(Params params, ByteArgument encoded);
  /// The same from a file.
  static PublicKey load(Params params, const std::filesystem::path& path);
  // No moves are declared, so no handle is ever empty.
  PublicKey(const PublicKey&) = default;
  PublicKey& operator=(const PublicKey&) = default;
  ~PublicKey() = default;

  [[nodiscard]] Params params() const noexcept;
  /// A view that lasts as long as the key. That of a temporary keeps the key, if it is held as `auto`.
  [[nodiscard]] ByteView encoded() const& noexcept;
  [[nodiscard]] gpucrypt::detail::OwningView encoded() const&& noexcept { return {encoded(), state_}; }

 private:
  std::shared_ptr<const detail::PublicKeyState> state_;
};

/// Copies are handles to the same key, which is wiped with the last of them. Threads may share it.
class GPUCRYPT_API PrivateKey {
 public:
  /// As for PublicKey. It also throws if the key's polynomials do not agree. That check costs about half as much as
  /// making a key, so keep the handle.
  PrivateKey(Params params, ByteArgument encoded);
  static PrivateKey load(Params params, const std::filesystem::path& path);
  /// A new key from libcrypto's private generator.
  static PrivateKey generate(Params params);
  /// The key that the specification makes of these ParamsInfo::key_randomness bytes, which must be uniform and secret.
  static PrivateKey generate_from(Params params, ByteArgument randomness);
  PrivateKey(const PrivateKey&) = default;
  PrivateKey& operator=(const PrivateKey&) = default;
  ~PrivateKey() = default;

  [[nodiscard]] Params params() const noexcept;
  /// A view that lasts as long as the key. That of a temporary keeps the key, if it is held as `auto`.
  [[nodiscard]] ByteView encoded() const& noexcept;
  [[nodiscard]] gpucrypt::detail::OwningView encoded() const&& noexcept { return {encoded(), state_}; }
  [[nodiscard]] PublicKey public_key() const;

 private:
  explicit PrivateKey(std::shared_ptr<const detail::PrivateKeyState> state);

  std::shared_ptr<const detail::PrivateKeyState> state_;
};

/// For each item, what to send and what to keep.
struct Encapsulations {
  Results ciphertexts{};
  Results secrets{};
};

/// `count` new secrets, each with its ciphertext: all for one key, or one for each of `count` keys. Sets may be mixed.
GPUCRYPT_API void encapsulate(const Engine& engine, const OneOrEach<PublicKey>& keys, std::size_t count,
                              Encapsulations& results);

[[nodiscard]] inline Encapsulations encapsulate(const Engine& engine, const OneOrEach<PublicKey>& keys,
                                                std::size_t count) {
  Encapsulations results;
  encapsulate(engine, keys, count, results);
  return results;
}

/// The same with the caller's randomness, as for test vectors: ParamsInfo::encapsulation_randomness bytes an item,
/// which must be uniform, secret and never used again. An item of another length fails with Status::wrong_length.
GPUCRYPT_API void encapsulate_from(const Engine& engine, const OneOrEach<PublicKey>& keys, const Batch& randomness,
                                   Encapsulations& results);

[[nodiscard]] inline Encapsulations encapsulate_from(const Engine& engine, const OneOrEach<PublicKey>& keys,
                                                     const Batch& randomness) {
  Encapsulations results;
  encapsulate_from(engine, keys, randomness, results);
  return results;
}

/// The secret of each ciphertext. One that is not genuine is no error: it gives an unrelated secret (implicit
/// rejection). An item fails only with Status::wrong_length, and its message names the set that it would fit.
GPUCRYPT_API void decapsulate(const Engine& engine, const OneOrEach<PrivateKey>& keys, const Batch& ciphertexts,
                              Results& secrets);

[[nodiscard]] inline Results decapsulate(const Engine& engine, const OneOrEach<PrivateKey>& keys,
                                         const Batch& ciphertexts) {
  Results secrets;
  decapsulate(engine, keys, ciphertexts, secrets);
  return secrets;
}

/// Z_q[x]/(x^n - 1), with n from 1 to 1,024 and q a power of two from 2 to 65,536.
///
/// Polynomials start with their constant term. A *wide* one is n coefficients of two bytes, little-endian, taken
/// mod q. A *ternary* one is n signed bytes, each -1, 0 or 1.
struct Ring {
  std::size_t n = 0;
  std::size_t q = 0;
};

/// a * h for each item, with coefficients in [0, q). All are wide. `h` holds one polynomial for each item, or a single
/// one that they share. An item fails, alone, with Status::wrong_length.
GPUCRYPT_API void convolve(const Engine& engine, const Ring& ring, const Batch& a, const Batch& h, Results& products);

[[nodiscard]] inline Results convolve(const Engine& engine, const Ring& ring, const Batch& a, const Batch& h) {
  Results products;
  convolve(engine, ring, a, h, products);
  return products;
}

/// The same for ternary r, which is faster on a GPU and with AVX-512. Any other byte in r is Status::out_of_range.
GPUCRYPT_API void convolve_ternary(const Engine& engine, const Ring& ring, const Batch& r, const Batch& h,
                                   Results& products);

[[nodiscard]] inline Results convolve_ternary(const Engine& engine, const Ring& ring, const Batch& r, const Batch& h) {
  Results products;
  convolve_ternary(engine, ring, r, h, products);
  return products;
}

}  // namespace gpucrypt::ntru
