#include "base/pem.hpp"

#include <openssl/evp.h>

#include <algorithm>
#include <string_view>

namespace gpucrypt {
namespace {

constexpr std::string_view kBegin = "-----BEGIN ";
constexpr std::string_view kEnd = "-----END ";
constexpr std::string_view kDashes = "-----";
constexpr std::size_t kNotFound = std::string_view::npos;

std::string_view as_text(const SecretBytes& bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

// Leaves ASCII with one space for any white space. PEM is ASCII, so dropping zeros and high bytes takes away a BOM and
// turns UTF-16 of either order into it. Escapes and quotes come from environment variables, JSON and source code.
SecretBytes plain_text(ByteView contents) {
  SecretBytes text;
  text.reserve(contents.size());
  bool escaped = false;
  for (const std::uint8_t c : contents) {
    if (c == 0 || c >= 0x80) continue;
    const bool is_space = c <= ' ' || c == '"' || c == '\'' || (escaped && (c == 'n' || c == 'r' || c == 't'));
    escaped = c == '\\';
    if (escaped || (is_space && (text.empty() || text.back() == ' '))) continue;
    text.push_back(is_space ? ' ' : c);
  }
  return text;
}

std::optional<SecretBytes> decode_base64(std::string_view text) {
  SecretBytes digits(text.begin(), text.end());
  std::erase(digits, ' ');
  while (!digits.empty() && digits.back() == '=') digits.pop_back();
  // EVP_DecodeBlock would take an inner = for a digit, and skip a - at the end.
  if (digits.empty() || as_text(digits).find_first_of("=-") != kNotFound) return std::nullopt;
  const std::size_t length = digits.size() * 3 / 4;
  while (digits.size() % 4 != 0) digits.push_back('A');
  SecretBytes bytes(digits.size() / 4 * 3);
  if (EVP_DecodeBlock(bytes.data(), digits.data(), static_cast<int>(digits.size())) < 0) return std::nullopt;
  bytes.resize(length);
  return bytes;
}

// Takes the text up to `end` off the front, and `end` with it. Takes nothing if there is no `end`.
std::optional<std::string_view> take_until(std::string_view& text, std::string_view end) {
  const std::size_t position = text.find(end);
  if (position == kNotFound) return std::nullopt;
  const std::string_view taken = text.substr(0, position);
  text.remove_prefix(position + end.size());
  return taken;
}

// Labels appear in messages, so what a damaged line has in place of one must not pass: it may be part of the key.
// Small letters, as in "OpenVPN Static key V1", pass only in several words that the END line repeats.
bool is_label(std::string_view label, std::string_view rest) {
  constexpr std::size_t kLongest = 40;
  if (label.size() > kLongest) return false;
  if (label.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 .#-_") == kNotFound) return true;
  return label.find(' ') != kNotFound && label.find('\x7f') == kNotFound && take_until(rest, kEnd) &&
         take_until(rest, kDashes) == label;
}

// `text` runs from after "-----BEGIN " to the next of those, or to the end.
PemBlock read_block(std::string_view text) {
  const std::string_view label = take_until(text, kDashes).value_or("");
  PemBlock block{.label = std::string(is_label(label, text) ? label : "")};

  std::optional<std::string_view> body = take_until(text, kEnd);
  if (!body) {
    block.problem = "is cut off: it has no END line";
    return block;
  }
  if (take_until(*body, "DEK-Info: ")) block.dek_info = take_until(*body, " ").value_or("");
  if (std::optional<SecretBytes> der = decode_base64(*body)) {
    block.der = std::move(*der);
  } else {
    block.problem = "is damaged: what lies between its BEGIN and END lines is not base64";
  }
  return block;
}

}  // namespace

std::vector<PemBlock> find_pem_blocks(ByteView contents) {
  const SecretBytes plain = plain_text(contents);
  std::string_view text = as_text(plain);
  std::vector<PemBlock> blocks;
  for (bool more = take_until(text, kBegin).has_value(); more;) {
    const std::optional<std::string_view> up_to_next = take_until(text, kBegin);
    blocks.push_back(read_block(up_to_next.value_or(text)));
    more = up_to_next.has_value();
  }
  return blocks;
}

std::optional<SecretBytes> decode_bare_base64(ByteView contents) {
  return decode_base64(as_text(plain_text(contents)));
}

}  // namespace gpucrypt
