// Keys in DER, which libcrypto parses. Every function throws an Error that says what it found instead of a key.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "rsa/key_state.hpp"

namespace gpucrypt::rsa {

struct DecodedKey {
  std::shared_ptr<const detail::PublicState> public_half;
  /// Null for a public key or a certificate.
  std::shared_ptr<const detail::PrivateState> secrets{};
};

/// A private key (PKCS#1, or PKCS#8 plain or encrypted), a public key (PKCS#1 or SubjectPublicKeyInfo) or a
/// certificate. The structure tells which, since PEM labels are often wrong.
DecodedKey decode_key(ByteView der, std::optional<ByteView> password);

/// The contents of a PEM block that has a DEK-Info header.
DecodedKey decode_encrypted_pem_key(ByteView encrypted, const std::string& dek_info, std::optional<ByteView> password);

}  // namespace gpucrypt::rsa
