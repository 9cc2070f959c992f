// A public exponent in other notations. All have the highest digit first and no leading zero, so 0 has no digits.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "gpucrypt/bytes.hpp"

namespace gpucrypt {

std::vector<int> digits_of(ByteView exponent, unsigned radix);

/// The digits in {-1, 0, 1} of which no two neighbours are both non-zero.
std::vector<int> non_adjacent_form(ByteView exponent);

/// Such as "1011".
std::string bits_of(ByteView exponent);
/// The number that such bits spell, or 2^32 - 1 if it is larger.
std::size_t value_of_bits(std::string_view bits);

}  // namespace gpucrypt
