// JSON Web Keys and sets of them (RFC 7517, and RFC 7518, section 6.3), which nlohmann/json parses.
#pragma once

#include <optional>
#include <string>

#include "primitives/rsa/key_state.hpp"

namespace gpucrypt::rsa {

/// Ends every message about a file of another form.
inline constexpr const char* kFormsRead =
    "the forms read are PKCS#1, PKCS#8, SubjectPublicKeyInfo and X.509 certificates in PEM or DER, PKCS#12, JWK and "
    "JWK sets";

/// The one RSA key that has the `kid`, if given, and the wanted half. Nothing if the text is no JWK or set; throws if
/// it is one without such a key, or with several.
///
/// The text is secret, but the parser is not constant-time. Every copy is wiped unless the text is not valid JSON: the
/// parser then puts the token where it stopped into a message of its own, which is freed unseen.
std::optional<DecodedKey> decode_jwk(ByteView text, Half wanted, const std::optional<std::string>& kid);

}  // namespace gpucrypt::rsa
