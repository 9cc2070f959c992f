#include "plan/digits.hpp"

#include <gmp.h>

#include <algorithm>
#include <cstdint>

#include "base/limbs.hpp"

namespace gpucrypt {
namespace {

std::size_t bit_length(ByteView number) {
  std::size_t length = 8 * number.size();
  while (length > 0 && bits_at(number, length - 1, 1) == 0) --length;
  return length;
}

}  // namespace

std::vector<int> digits_of(ByteView exponent, unsigned radix) {
  std::vector<int> digits;
  if (radix == 2) {
    for (const char bit : bits_of(exponent)) digits.push_back(bit - '0');
    return digits;
  }
  for (Limbs rest = to_limbs(exponent); !rest.empty();) {
    if (rest.back() == 0) {
      rest.pop_back();
    } else {
      digits.push_back(static_cast<int>(mpn_divrem_1(rest.data(), 0, rest.data(), std::ssize(rest), radix)));
    }
  }
  std::ranges::reverse(digits);
  return digits;
}

std::vector<int> non_adjacent_form(ByteView exponent) {
  std::vector<int> digits;
  unsigned carry = 0;
  for (std::size_t bit = 0, length = bit_length(exponent); bit < length || carry != 0; ++bit) {
    const unsigned rest_mod_4 = (bits_at(exponent, bit, 2) + carry) % 4;
    digits.push_back(rest_mod_4 % 2 == 0 ? 0 : 2 - static_cast<int>(rest_mod_4));
    if (rest_mod_4 % 2 != 0) carry = rest_mod_4 / 2;
  }
  std::ranges::reverse(digits);
  return digits;
}

std::string bits_of(ByteView exponent) {
  std::string bits;
  for (std::size_t bit = bit_length(exponent); bit-- > 0;) bits += static_cast<char>('0' + bits_at(exponent, bit, 1));
  return bits;
}

std::size_t value_of_bits(std::string_view bits) {
  std::uint64_t value = 0;
  for (const char bit : bits) value = std::min<std::uint64_t>(2 * value + (bit == '1' ? 1 : 0), UINT32_MAX);
  return value;
}

}  // namespace gpucrypt
