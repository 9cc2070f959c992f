#include "cli/io/text.hpp"

#include <openssl/evp.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <optional>

#include "gpucrypt/gmp.hpp"
#include "gpucrypt/modexp.hpp"

namespace gpucrypt::cli {
namespace {

constexpr std::uint8_t kNoDigit = 0xff;

constexpr auto kDigitValues = [] {
  std::array<std::uint8_t, 256> values{};
  values.fill(kNoDigit);
  for (std::uint8_t value = 0; value < 16; ++value) {
    values[static_cast<std::uint8_t>(kHexDigits[value])] = value;
    if (value >= 10) values['A' + value - 10] = value;
  }
  return values;
}();

std::uint8_t value_of(char digit) { return kDigitValues[static_cast<std::uint8_t>(digit)]; }

bool remove_hex_prefix(std::string_view& text) {
  if (!text.starts_with("0x") && !text.starts_with("0X")) return false;
  text.remove_prefix(2);
  return true;
}

// Names one character, never the field, which may be secret.
std::string holds(char character) {
  if (std::isprint(static_cast<unsigned char>(character)) != 0) return std::string("holds '") + character + "'";
  SecretText code;
  print_bytes(code, {&character, 1}, Encoding::hex);
  return "holds the byte 0x" + std::string(code);
}

void require_digits(std::string_view text, Radix radix) {
  if (text.empty()) throw BadText("has no digits");
  const auto* const bad =
      std::ranges::find_if(text, [&](char c) { return value_of(c) >= (radix == Radix::hex ? 16 : 10); });
  if (bad == text.end()) return;
  const std::string found = holds(*bad) + ", which is not a ";
  if (std::isprint(static_cast<unsigned char>(*bad)) == 0) throw BadText(found + "digit");
  const bool is_other_letter = radix == Radix::hex && std::isalpha(static_cast<unsigned char>(*bad)) != 0;
  if (!is_other_letter && text.find_first_of(".,'_ +") != std::string_view::npos) {
    throw BadText(found + "digit; write it in full, with no decimal point, power of ten or separators");
  }
  if (radix == Radix::hex) throw BadText(found + "hex digit");
  throw BadText(found + "decimal digit" +
                (value_of(*bad) != kNoDigit ? "; for hex, write 0x first or pass --hex" : ""));
}

SecretBytes bytes_of_hex(std::string_view digits) {
  SecretBytes bytes((digits.size() + 1) / 2);
  std::size_t position = digits.size() % 2;
  for (const char digit : digits) {
    std::uint8_t& byte = bytes[position++ / 2];
    byte = static_cast<std::uint8_t>(byte << 4 | value_of(digit));
  }
  return bytes;
}

// 1.998327E+06, as a spreadsheet writes it, has all its digits, which this gives. 1.23457E+20 has been rounded.
std::optional<SecretText> digits_before_exact_power_of_ten(std::string_view text) {
  const std::size_t e = std::min(text.find('e'), text.find('E'));
  if (e > modexp::kMaxBits || e == 0 || (e > 1 && text[1] != '.') || !text.substr(e + 1).starts_with('+')) return {};
  const std::string_view fraction = e > 1 ? text.substr(2, e - 2) : "";
  std::size_t power = 0;
  const char* const end = text.data() + text.size();
  const auto [parsed_to, error] = std::from_chars(text.data() + e + 2, end, power);
  if (error != std::errc() || parsed_to != end || power != fraction.size()) return {};
  return SecretText(text.substr(0, 1)).append(fraction);
}

bool remove_minus(std::string_view& text) {
  for (const std::string_view minus : {"-", "\xe2\x88\x92"}) {  // also U+2212, as documents have it
    if (text.size() > minus.size() && text.starts_with(minus)) {
      text.remove_prefix(minus.size());
      return true;
    }
  }
  return false;
}

SecretBytes parse_magnitude(std::string_view text, Radix radix) {
  if (remove_hex_prefix(text)) radix = Radix::hex;
  const auto digits = radix == Radix::decimal ? digits_before_exact_power_of_ten(text) : std::nullopt;
  if (digits) text = *digits;
  require_digits(text, radix);
  text.remove_prefix(std::min(text.find_first_not_of('0'), text.size() - 1));

  // A digit is worth over 3 bits, so a huge number is refused before it is converted.
  if (text.size() <= modexp::kMaxBits / 3) {
    SecretBytes number;
    if (radix == Radix::hex) {
      number = bytes_of_hex(text);
    } else {
      const Bytes bytes = to_bytes(mpz_class(SecretText(text).c_str(), 10));
      number.reserve(bytes.size() + 1);
      number.assign(bytes.begin(), bytes.end());
    }
    if (8 * number.size() <= modexp::kMaxBits) return number;
  }
  throw BadText("has more than " + std::to_string(modexp::kMaxBits) + " bits");
}

void require_base64_alphabet(std::string_view text, Encoding encoding) {
  const bool url = encoding == Encoding::base64url;
  const std::string_view own = url ? "-_" : "+/";
  const std::string_view other = url ? "+/" : "-_";
  const auto* const bad = std::ranges::find_if(
      text, [&](char c) { return std::isalnum(static_cast<unsigned char>(c)) == 0 && c != own[0] && c != own[1]; });
  if (bad == text.end()) return;
  std::string problem = holds(*bad) + ", which is not a digit of " + (url ? "base64url" : "base64");
  if (*bad == other[0] || *bad == other[1]) problem += url ? "; pass --encoding base64" : "; pass --encoding base64url";
  throw BadText(problem);
}

void refuse_base64_for_hex(std::string_view text) {
  constexpr std::size_t kShortest = 16;  // longer than a spreadsheet's 1E+20
  const std::size_t bad = text.find_first_not_of(kHexDigits);
  if ((text.size() < kShortest && !text.ends_with('=')) || bad == std::string_view::npos || remove_hex_prefix(text))
    return;
  const auto is_alphanumeric_or = [text](std::string_view signs) {
    return std::ranges::all_of(text, [signs](char c) {
      return std::isalnum(static_cast<unsigned char>(c)) != 0 || signs.find(c) != std::string_view::npos;
    });
  };
  const std::string name = is_alphanumeric_or("+/=") ? "base64" : is_alphanumeric_or("-_=") ? "base64url" : "";
  if (!name.empty())
    throw BadText(holds(text[bad]) + ", which is not a hex digit; if it is " + name + ", pass --encoding " + name);
}

SecretBytes bytes_of_base64(std::string_view text, Encoding encoding) {
  const std::size_t padded_length = text.size();
  for (int i = 0; i < 2 && text.ends_with('='); ++i) text.remove_suffix(1);
  require_base64_alphabet(text, encoding);
  const std::size_t groups = (text.size() + 3) / 4;
  const char* const cut = "does not end as base64 does; characters may have been lost";
  if (text.size() % 4 == 1 || (padded_length != text.size() && padded_length != 4 * groups)) throw BadText(cut);

  // libcrypto takes whole groups of the standard alphabet. 'A' stands for six zero bits.
  constexpr std::size_t kPiece = 4096;
  SecretBytes bytes(3 * groups);
  SecretBytes piece;
  for (std::size_t done = 0; done < text.size(); done += kPiece) {
    const std::string_view digits = text.substr(done, kPiece);
    piece.assign((digits.size() + 3) / 4 * 4, 'A');
    std::ranges::transform(digits, piece.begin(), [](char c) { return c == '-' ? '+' : c == '_' ? '/' : c; });
    if (EVP_DecodeBlock(&bytes[done / 4 * 3], piece.data(), static_cast<int>(piece.size())) < 0) throw BadText(cut);
  }
  const std::size_t length = text.size() * 3 / 4;
  if (length < bytes.size() && bytes[length] != 0) throw BadText(cut);
  bytes.resize(length);
  return bytes;
}

void print_base64(SecretText& out, ByteView bytes, Encoding encoding) {
  const std::size_t start = out.size();
  out.resize(start + (bytes.size() + 2) / 3 * 4 + 1);  // libcrypto ends the text with a zero
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(&out[start]), bytes.data(), static_cast<int>(bytes.size()));
  out.pop_back();
  if (encoding == Encoding::base64) return;
  while (out.back() == '=') out.pop_back();
  for (char& c : std::span(out).subspan(start)) c = c == '+' ? '-' : c == '/' ? '_' : c;
}

}  // namespace

SecretBytes parse_number(std::string_view text, Radix radix) {
  if (text.empty()) throw BadText("is empty");
  if (remove_minus(text)) throw BadText("is negative");
  return parse_magnitude(text.substr(text.starts_with('+') ? 1 : 0), radix);
}

SecretBytes parse_signed_number(std::string_view text, Radix radix) {
  const bool minus = remove_minus(text);
  SecretBytes number = minus ? parse_magnitude(text, radix) : parse_number(text, radix);
  number.push_back(minus && number.front() != 0 ? 1 : 0);
  return number;
}

void print_number(SecretText& out, ByteView big_endian, Radix radix) {
  out += to_mpz(big_endian).get_str(radix == Radix::hex ? 16 : 10);
}

SecretBytes parse_bytes(std::string_view text, Encoding encoding) {
  if (text == "-") return {};
  if (text.empty()) throw BadText("is empty; write - for the empty string");
  if (encoding != Encoding::hex) return bytes_of_base64(text, encoding);
  remove_hex_prefix(text);
  require_digits(text, Radix::hex);
  if (text.size() % 2 != 0) throw BadText("has an odd number of hex digits; a leading zero may have been lost");
  return bytes_of_hex(text);
}

SecretBytes parse_field(std::string_view text, Encoding encoding) {
  try {
    return parse_bytes(text, encoding);
  } catch (const BadText&) {
    if (encoding == Encoding::hex) refuse_base64_for_hex(text);
    throw;
  }
}

void print_bytes(SecretText& out, ByteView bytes, Encoding encoding) {
  if (bytes.empty()) {
    out += '-';
  } else if (encoding != Encoding::hex) {
    print_base64(out, bytes, encoding);
  } else {
    std::size_t position = out.size();
    out.resize(position + 2 * bytes.size());
    for (const std::uint8_t byte : bytes) {
      out[position++] = kHexDigits[byte >> 4];
      out[position++] = kHexDigits[byte & 15];
    }
  }
}

std::string_view trimmed(std::string_view text) {
  const auto is_blank = [](char c) { return c == ' ' || c == '\t'; };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

}  // namespace gpucrypt::cli
