// Base64url (RFC 4648, section 5), in which a JWK has its numbers.
#pragma once

#include <optional>
#include <string>

#include "gpucrypt/bytes.hpp"

namespace gpucrypt::rsa {

/// Without padding. The bytes are public.
std::string encode_base64url(ByteView bytes);

/// Also takes padding, and plain base64's + and /, which some programs put into a JWK. The text is secret, but for its
/// length, its padding and whether it is valid. libcrypto's decoder would look each digit up in a table.
std::optional<SecretBytes> decode_base64url(ByteView text);

}  // namespace gpucrypt::rsa
