// Keys in DER, which libcrypto parses. Both functions throw an Error if they find a key that cannot be used.
#pragma once

#include <optional>
#include <string>

#include "primitives/rsa/key_state.hpp"

namespace gpucrypt::rsa {

/// A private key (PKCS#1, PKCS#8 plain or encrypted, or PKCS#12), a public key (PKCS#1 or SubjectPublicKeyInfo) or a
/// certificate. The structure tells which, since PEM labels are often wrong. Nothing if it is none of these.
std::optional<DecodedKey> decode_der(ByteView der, Half wanted, std::optional<ByteView> password);

/// The contents of a PEM block that has a DEK-Info header.
DecodedKey decode_encrypted_pem_key(ByteView encrypted, const std::string& dek_info, std::optional<ByteView> password);

}  // namespace gpucrypt::rsa
