#include "primitives/rsa/key_base64url.hpp"

#include <openssl/evp.h>

#include <algorithm>

#include "base/secret.hpp"

namespace gpucrypt::rsa {
namespace {

// 1 more than the digit's value, or 0 if it is none. It is secret.
std::uint64_t base64_digit_plus_one(std::uint64_t c) {
  const auto in_range = [&](std::uint64_t first, std::uint64_t last, std::uint64_t first_value) {
    return mask_if_less(c - first, last - first + 1) & (c - first + first_value + 1);
  };
  return in_range('A', 'Z', 0) | in_range('a', 'z', 26) | in_range('0', '9', 52) | in_range('-', '-', 62) |
         in_range('+', '+', 62) | in_range('_', '_', 63) | in_range('/', '/', 63);
}

}  // namespace

std::string encode_base64url(ByteView bytes) {
  std::string text((bytes.size() + 2) / 3 * 4 + 1, '\0');  // with room for a terminating zero
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()), bytes.data(), static_cast<int>(bytes.size()));
  text.resize((bytes.size() * 4 + 2) / 3);
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  return text;
}

std::optional<SecretBytes> decode_base64url(ByteView text) {
  while (!text.empty() && declassify(mask_if_equal(text.back(), '=')) != 0) text = text.first(text.size() - 1);
  SecretBytes bytes;
  bytes.reserve(text.size() * 3 / 4);
  Mask invalid = 0;
  std::uint64_t pending = 0;
  unsigned pending_bits = 0;
  for (const std::uint8_t c : text) {
    const std::uint64_t digit = base64_digit_plus_one(c);
    invalid |= mask_if_zero(digit);
    pending = pending << 6 | ((digit - 1) & 63);
    pending_bits += 6;
    if (pending_bits < 8) continue;
    pending_bits -= 8;
    bytes.push_back(static_cast<std::uint8_t>(pending >> pending_bits));
  }
  if (declassify(invalid) != 0 || text.size() % 4 == 1) return std::nullopt;
  return bytes;
}

}  // namespace gpucrypt::rsa
