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
/// Without leading zeros.
void print_number(SecretText& out, ByteView big_endian, Radix radix);

/// Pairs of hex digits, with or without 0x, or "-" for no bytes. Throws BadText.
SecretBytes parse_bytes(std::string_view text);
void print_bytes(SecretText& out, ByteView bytes);

}  // namespace gpucrypt::cli
