// Numbers and byte strings as text. These conversions take time that depends on the digits.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#include "gpucrypt/bytes.hpp"

namespace gpucrypt::cli {

/// Text that may spell a secret.
using SecretText = std::basic_string<char, std::char_traits<char>, WipingAllocator<char>>;

/// What is wrong with a line or a field. A field's message goes on from its name, as in "is negative".
class BadText : public std::runtime_error {
 public:
  using runtime_error::runtime_error;
};

enum class Radix : std::uint8_t { decimal, hex };

/// A number in `radix`, or in hex after 0x, as its shortest big-endian bytes. Throws BadText.
SecretBytes parse_number(std::string_view text, Radix radix);
/// The same, with a byte after it that is 1 if it is below zero, and else 0.
SecretBytes parse_signed_number(std::string_view text, Radix radix);
/// Without leading zeros.
void print_number(SecretText& out, ByteView big_endian, Radix radix);

/// RFC 4648. Padding is optional in what is read. It is printed for base64, and not for base64url.
enum class Encoding : std::uint8_t { hex, base64, base64url };

/// "-" is the empty string, and hex may start with 0x. Throws BadText.
SecretBytes parse_bytes(std::string_view text, Encoding encoding);
/// The same where --encoding has chosen, so that the message can advise another.
SecretBytes parse_field(std::string_view text, Encoding encoding);
void print_bytes(SecretText& out, ByteView bytes, Encoding encoding);

inline constexpr std::string_view kHexDigits = "0123456789abcdefABCDEF";

/// Without spaces and tabs at its ends.
std::string_view trimmed(std::string_view text);

}  // namespace gpucrypt::cli
