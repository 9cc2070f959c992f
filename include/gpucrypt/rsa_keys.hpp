// RSA keys: from a file, from memory or from their numbers.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "gpucrypt/bytes.hpp"
#include "gpucrypt/export.hpp"
#include "gpucrypt/rsa_schemes.hpp"

namespace gpucrypt::rsa {

inline constexpr std::size_t kMinKeyBits = 512;
inline constexpr std::size_t kMaxKeyBits = 16384;

namespace detail {
struct Access;
struct PublicState;
struct PrivateState;
}  // namespace detail

/// Its own copy of a text or of bytes, which it wipes.
class Password {
 public:
  template <ByteString Text>
  Password(const Text& text) {
    const ByteView view = text;
    bytes_.assign(view.begin(), view.end());
  }
  operator ByteView() const noexcept { return bytes_; }

 private:
  SecretBytes bytes_;
};

struct LoadOptions {
  /// For an encrypted key. It is ignored if the key is not encrypted.
  std::optional<Password> password{};
  /// Which key of a JWK set, by its "kid". A set with one key that could serve needs none. If it is given, loading
  /// fails unless the file has a JWK with this kid.
  std::optional<std::string> kid{};
};

/// Views of big-endian numbers, with or without leading zeros. They must last until the key is made.
struct PublicNumbers {
  ByteView n{};
  ByteView e{};
  /// In the result of PublicKey::numbers(), this keeps the views valid.
  std::shared_ptr<const void> owner{};

  /// `auto [n, e] = key.numbers()` binds only the numbers.
  template <std::size_t kIndex>
  [[nodiscard]] const ByteView& get() const& noexcept {
    return kIndex == 0 ? n : e;
  }
  template <std::size_t kIndex>
  [[nodiscard]] ByteView& get() & noexcept {
    return kIndex == 0 ? n : e;
  }
  template <std::size_t kIndex>
  [[nodiscard]] ByteView get() && noexcept {
    return kIndex == 0 ? n : e;
  }
};

/// The same, named as in a JWK. Only n, e and d are required, but a key without its primes is several times slower.
/// What is missing or wrong of dp, dq and qi is computed.
struct PrivateNumbers {
  ByteView n{};
  ByteView e{};
  ByteView d{};
  ByteView p{};
  ByteView q{};
  ByteView dp{};  ///< d mod (p - 1)
  ByteView dq{};  ///< d mod (q - 1)
  ByteView qi{};  ///< 1/q mod p
  std::vector<ByteView> other_primes{};
};

/// Copies are handles to the same key, which never changes. Threads and engines may share it.
class GPUCRYPT_API PublicKey {
 public:
  /// Reads a public key, a certificate, or whatever PrivateKey::load() does. Throws an Error that names what is wrong.
  static PublicKey load(const std::filesystem::path& file, const LoadOptions& options = {});
  /// The same, from what such a file holds.
  static PublicKey parse(ByteArgument contents, const LoadOptions& options = {});
  static PublicKey from_numbers(const PublicNumbers& numbers);

  // No moves are declared, so no handle is ever empty.
  PublicKey(const PublicKey&) = default;
  PublicKey& operator=(const PublicKey&) = default;
  ~PublicKey() = default;

  [[nodiscard]] std::size_t bits() const noexcept;
  /// The length of the modulus, and so of every signature and ciphertext.
  [[nodiscard]] std::size_t bytes() const noexcept;
  /// Views, without leading zeros, that last as long as the key or the returned struct.
  [[nodiscard]] PublicNumbers numbers() const noexcept;
  /// If this is an RSA-PSS key that prescribes parameters: those, with the shortest salt that it allows.
  [[nodiscard]] std::optional<Pss> pss_parameters() const noexcept;
  /// A "PUBLIC KEY" block (SubjectPublicKeyInfo).
  [[nodiscard]] std::string pem() const;
  /// The SHA-256 thumbprint of RFC 7638, in base64url.
  [[nodiscard]] std::string thumbprint() const;
  /// A JWK (RFC 7517) on one line, with "kty", "n", "e" and the thumbprint as its "kid".
  [[nodiscard]] std::string jwk() const;

 private:
  friend struct detail::Access;
  explicit PublicKey(std::shared_ptr<const detail::PublicState> state) : state_(std::move(state)) {}

  std::shared_ptr<const detail::PublicState> state_;
};

/// A handle like PublicKey. It never gives its secrets back, and they are wiped with its last copy.
class GPUCRYPT_API PrivateKey {
 public:
  /// Reads PKCS#1 or PKCS#8 as PEM or DER, PKCS#12, a JWK or a JWK set. It checks that the numbers agree, though not
  /// that the primes are prime. Throws an Error that names what is wrong.
  static PrivateKey load(const std::filesystem::path& file, const LoadOptions& options = {});
  /// The same, from what such a file holds.
  static PrivateKey parse(ByteArgument contents, const LoadOptions& options = {});
  static PrivateKey from_numbers(const PrivateNumbers& numbers);

  PrivateKey(const PrivateKey&) = default;
  PrivateKey& operator=(const PrivateKey&) = default;
  ~PrivateKey() = default;

  [[nodiscard]] PublicKey public_key() const noexcept;

 private:
  friend struct detail::Access;
  explicit PrivateKey(std::shared_ptr<const detail::PrivateState> state) : state_(std::move(state)) {}

  std::shared_ptr<const detail::PrivateState> state_;
};

struct GenerateOptions {
  /// If given, the key comes encrypted (PBES2 with AES-256-CBC).
  std::optional<Password> password{};
};

/// A new key from libcrypto, with e = 65537, as PKCS#8 PEM: to be stored, or given to PrivateKey::parse().
[[nodiscard]] GPUCRYPT_API SecretBytes generate_private_pem(std::size_t bits, const GenerateOptions& options = {});

}  // namespace gpucrypt::rsa

template <>
struct std::tuple_size<gpucrypt::rsa::PublicNumbers> : std::integral_constant<std::size_t, 2> {};
template <std::size_t kIndex>
struct std::tuple_element<kIndex, gpucrypt::rsa::PublicNumbers> {
  using type = gpucrypt::ByteView;
};
