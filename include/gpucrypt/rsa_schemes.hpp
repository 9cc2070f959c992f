// The paddings of RFC 8017, as RSA calls take them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <variant>

#include "gpucrypt/bytes.hpp"
#include "gpucrypt/export.hpp"

namespace gpucrypt::rsa {

/// Later releases may add values.
enum class Hash : std::uint8_t {
  sha1,
  sha224,
  sha256,
  sha384,
  sha512,
  sha512_224,
  sha512_256,
  sha3_224,
  sha3_256,
  sha3_384,
  sha3_512
};

/// "sha256", "sha512-224", "sha3-256" and so on. Case and punctuation do not count, so "SHA-256" will do. Throws if it
/// is unknown.
GPUCRYPT_API Hash hash_named(std::string_view name);
GPUCRYPT_API std::string_view hash_name(Hash hash);

/// RSASSA-PKCS1-v1_5.
struct Pkcs1Signature {
  Hash hash = Hash::sha256;
};

/// RSASSA-PSS.
struct Pss {
  Hash hash = Hash::sha256;
  /// If not given, the same as `hash`.
  std::optional<Hash> mgf1_hash{};
  /// In bytes. If not given, signing takes the digest's length or as much of it as fits, and verifying takes any.
  std::optional<std::size_t> salt_length{};
};

/// RSAES-OAEP.
struct Oaep {
  Hash hash = Hash::sha256;
  /// If not given, the same as `hash`.
  std::optional<Hash> mgf1_hash{};
  Bytes label{};
};

/// RSAES-PKCS1-v1_5, with implicit rejection: a ciphertext with bad padding does not fail, but decrypts to bytes that
/// look random and depend on the key and that ciphertext alone.
struct Pkcs1Encryption {};

/// No padding. A message is exactly as long as the modulus, and below it.
struct Raw {};

/// Later releases may add alternatives.
using SignatureScheme = std::variant<Pss, Pkcs1Signature>;
using EncryptionScheme = std::variant<Oaep, Pkcs1Encryption, Raw>;

}  // namespace gpucrypt::rsa
