// ML-KEM (FIPS 203): key encapsulation that is meant to resist quantum computers. docs/mlkem.md is the manual.
//
// In this header no branch or address depends on a private key, on randomness, on a shared secret, or on whether a
// ciphertext is genuine. The exception is the Base64 of a private key's PEM, which libcrypto reads and writes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "gpucrypt/batch.hpp"
#include "gpucrypt/bytes.hpp"
#include "gpucrypt/engine.hpp"
#include "gpucrypt/export.hpp"
#include "gpucrypt/results.hpp"

namespace gpucrypt::mlkem {

/// Later releases may add values.
enum class Params : std::uint8_t { mlkem512, mlkem768, mlkem1024 };

/// A parameter set's name, and its lengths in bytes.
struct ParamsInfo {
  std::string_view name{};      ///< such as "ML-KEM-768"
  std::size_t public_key = 0;   ///< the standard's encapsulation key
  std::size_t private_key = 0;  ///< its decapsulation key, also called the expanded form
  std::size_t ciphertext = 0;
  std::size_t secret = 0;
  std::size_t key_randomness = 0;  ///< a key's seed: d and then z
  std::size_t encapsulation_randomness = 0;
};

GPUCRYPT_API ParamsInfo info(Params params);
/// Throws unless this is one of the three names. Case and hyphens do not matter, so "mlkem768" will do.
GPUCRYPT_API Params params_named(std::string_view name);

namespace detail {
struct Access;
struct PublicKeyState;
struct PrivateKeyState;
}  // namespace detail

struct LoadOptions {
  /// If given, a key of another set is refused. A private key's raw seed needs it; every other form shows its set.
  std::optional<Params> params{};
};

/// Copies are handles to the same key, and threads may share it. From its first use on the CPU, it keeps its expanded
/// matrix (2, 4.5 or 8 KB), which makes later calls faster.
class GPUCRYPT_API PublicKey {
 public:
  /// The standard's encoding. Throws ErrorCode::bad_key unless it passes the checks of section 7.2.
  PublicKey(Params params, ByteArgument encoded);
  /// Reads SubjectPublicKeyInfo or a certificate as PEM or DER, the standard's encoding, or whatever PrivateKey::load()
  /// does, except a raw seed. Throws an Error that names what is wrong.
  static PublicKey load(const std::filesystem::path& file, const LoadOptions& options = {});
  /// The same, from what such a file holds.
  static PublicKey parse(ByteArgument contents, const LoadOptions& options = {});
  // No moves are declared, so no handle is ever empty.
  PublicKey(const PublicKey&) = default;
  PublicKey& operator=(const PublicKey&) = default;
  ~PublicKey() = default;

  [[nodiscard]] Params params() const noexcept;
  /// A view that lasts as long as the key. That of a temporary keeps the key, if it is held as `auto`.
  [[nodiscard]] ByteView encoded() const& noexcept;
  [[nodiscard]] gpucrypt::detail::OwningView encoded() const&& noexcept { return {encoded(), state_}; }
  /// A "PUBLIC KEY" block (SubjectPublicKeyInfo).
  [[nodiscard]] std::string pem() const;

 private:
  friend struct detail::Access;
  explicit PublicKey(std::shared_ptr<const detail::PublicKeyState> state) : state_(std::move(state)) {}

  std::shared_ptr<const detail::PublicKeyState> state_;
};

/// A handle like PublicKey, whose matrix it shares. Its secrets are wiped with its last copy.
class GPUCRYPT_API PrivateKey {
 public:
  /// The standard's encoding, or a seed of 64 bytes. Throws ErrorCode::bad_key unless it passes the checks of section
  /// 7.3 and can decapsulate for its own public key. That takes an operation of each kind, so keep the handle.
  PrivateKey(Params params, ByteArgument encoded);
  /// Reads PKCS#8 as PEM or DER, with the seed, the expanded form or both, or else the bytes that the constructor
  /// takes. Throws an Error that names what is wrong, such as a seed that does not give its expanded form.
  static PrivateKey load(const std::filesystem::path& file, const LoadOptions& options = {});
  /// The same, from what such a file holds.
  static PrivateKey parse(ByteArgument contents, const LoadOptions& options = {});
  /// A new key from libcrypto's private generator. For many, generate_keys() is faster.
  static PrivateKey generate(Params params);
  /// The key that the standard makes of this seed of ParamsInfo::key_randomness bytes, which must be uniform and
  /// secret.
  static PrivateKey generate_from(Params params, ByteArgument seed);
  PrivateKey(const PrivateKey&) = default;
  PrivateKey& operator=(const PrivateKey&) = default;
  ~PrivateKey() = default;

  [[nodiscard]] Params params() const noexcept;
  /// The expanded form, as a view like PublicKey::encoded().
  [[nodiscard]] ByteView encoded() const& noexcept;
  [[nodiscard]] gpucrypt::detail::OwningView encoded() const&& noexcept { return {encoded(), state_}; }
  /// Empty if the key came in the expanded form alone, from which no one can tell its seed.
  [[nodiscard]] ByteView seed() const& noexcept;
  [[nodiscard]] gpucrypt::detail::OwningView seed() const&& noexcept { return {seed(), state_}; }
  /// A "PRIVATE KEY" block (PKCS#8) with the seed, or with the expanded form if the key has no seed.
  [[nodiscard]] SecretBytes pem() const;
  [[nodiscard]] PublicKey public_key() const;

 private:
  friend struct detail::Access;
  explicit PrivateKey(std::shared_ptr<const detail::PrivateKeyState> state) : state_(std::move(state)) {}

  std::shared_ptr<const detail::PrivateKeyState> state_;
};

/// `count` new keys from libcrypto's private generator.
[[nodiscard]] GPUCRYPT_API std::vector<PrivateKey> generate_keys(const Engine& engine, Params params,
                                                                 std::size_t count);
/// The key of each seed, as for PrivateKey::generate_from(). Throws if one has a wrong length.
[[nodiscard]] GPUCRYPT_API std::vector<PrivateKey> generate_keys_from(const Engine& engine, Params params,
                                                                      const Batch& seeds);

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

/// The same for keys that are used once, as a server gets them: one in the standard's encoding for each item. An item
/// whose key fails the checks of section 7.2 fails alone, with Status::wrong_length or Status::unsuitable_key.
GPUCRYPT_API void encapsulate(const Engine& engine, Params params, const Batch& encoded_keys, Encapsulations& results);

[[nodiscard]] inline Encapsulations encapsulate(const Engine& engine, Params params, const Batch& encoded_keys) {
  Encapsulations results;
  encapsulate(engine, params, encoded_keys, results);
  return results;
}

/// Either form with the caller's randomness, as for test vectors: ParamsInfo::encapsulation_randomness bytes an item,
/// which must be uniform, secret and never used again. An item of another length fails with Status::wrong_length.
GPUCRYPT_API void encapsulate_from(const Engine& engine, const OneOrEach<PublicKey>& keys, const Batch& randomness,
                                   Encapsulations& results);
GPUCRYPT_API void encapsulate_from(const Engine& engine, Params params, const Batch& encoded_keys,
                                   const Batch& randomness, Encapsulations& results);

[[nodiscard]] inline Encapsulations encapsulate_from(const Engine& engine, const OneOrEach<PublicKey>& keys,
                                                     const Batch& randomness) {
  Encapsulations results;
  encapsulate_from(engine, keys, randomness, results);
  return results;
}

[[nodiscard]] inline Encapsulations encapsulate_from(const Engine& engine, Params params, const Batch& encoded_keys,
                                                     const Batch& randomness) {
  Encapsulations results;
  encapsulate_from(engine, params, encoded_keys, randomness, results);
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

}  // namespace gpucrypt::mlkem
