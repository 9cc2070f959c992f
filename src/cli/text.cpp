#include "cli/text.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

#include "gpucrypt/gmp.hpp"
#include "gpucrypt/modexp.hpp"

namespace gpucrypt::cli {
namespace {

constexpr std::string_view kDigits = "0123456789abcdef";
constexpr std::uint8_t kNoDigit = 0xff;

constexpr auto kDigitValues = [] {
  std::array<std::uint8_t, 256> values{};
  values.fill(kNoDigit);
  for (std::uint8_t value = 0; value < 16; ++value) {
    values[static_cast<std::uint8_t>(kDigits[value])] = value;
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
void require_digits(std::string_view text, Radix radix) {
  if (text.empty()) throw BadText("has no digits");
  const auto* const bad =
      std::ranges::find_if(text, [&](char c) { return value_of(c) >= (radix == Radix::hex ? 16 : 10); });
  if (bad == text.end()) return;
  if (std::isprint(static_cast<unsigned char>(*bad)) == 0) {
    SecretText code;
    print_bytes(code, {bad, 1});
    throw BadText("holds the byte 0x" + std::string(code) + ", which is not a digit");
  }
  const std::string found = std::string("holds '") + *bad + "', which is not a ";
  if (text.find_first_of(".,'_ +") != std::string_view::npos) {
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

// 1.998327E+06, as a spreadsheet writes it, has all its digits. 1.23457E+20 has been rounded, and is left as it is.
SecretText without_exact_power_of_ten(std::string_view text) {
  const std::size_t e = text.find_first_of("eE");
  if (e == std::string_view::npos || e == 0 || (e > 1 && text[1] != '.') || !text.substr(e + 1).starts_with('+'))
    return SecretText(text);
  const std::string_view fraction = e > 1 ? text.substr(2, e - 2) : "";
  std::size_t power = 0;
  const char* const end = text.data() + text.size();
  const auto [parsed_to, error] = std::from_chars(text.data() + e + 2, end, power);
  if (error != std::errc() || parsed_to != end || power != fraction.size()) return SecretText(text);
  return SecretText(text.substr(0, 1)).append(fraction);
}

}  // namespace

SecretBytes parse_number(std::string_view text, Radix radix) {
  if (text.size() > 1 && text.front() == '-') throw BadText("is negative");
  if (text.starts_with('+')) text.remove_prefix(1);
  if (remove_hex_prefix(text)) radix = Radix::hex;
  const SecretText digits = radix == Radix::decimal ? without_exact_power_of_ten(text) : SecretText(text);
  text = digits;
  require_digits(text, radix);
  text.remove_prefix(std::min(text.find_first_not_of('0'), text.size() - 1));
  if (radix == Radix::hex) return bytes_of_hex(text);

  // A digit is worth over 3 bits. This only spares converting a huge number; the library applies the exact limit.
  if (text.size() > modexp::kMaxBits / 3) throw BadText("has more than " + std::to_string(modexp::kMaxBits) + " bits");
  const Bytes bytes = to_bytes(mpz_class(SecretText(text).c_str(), 10));
  return {bytes.begin(), bytes.end()};
}

void print_number(SecretText& out, ByteView big_endian, Radix radix) {
  out += to_mpz(big_endian).get_str(radix == Radix::hex ? 16 : 10);
}

SecretBytes parse_bytes(std::string_view text) {
  if (text == "-") return {};
  if (text.empty()) throw BadText("is empty; write - for the empty string");
  remove_hex_prefix(text);
  require_digits(text, Radix::hex);
  if (text.size() % 2 != 0) throw BadText("has an odd number of hex digits; a leading zero may have been lost");
  return bytes_of_hex(text);
}

void print_bytes(SecretText& out, ByteView bytes) {
  if (bytes.empty()) out += '-';
  std::size_t position = out.size();
  out.resize(position + 2 * bytes.size());
  for (const std::uint8_t byte : bytes) {
    out[position++] = kDigits[byte >> 4];
    out[position++] = kDigits[byte & 15];
  }
}

}  // namespace gpucrypt::cli
