#pragma once

#include <cstdint>
#include <span>

#include "gpucrypt/bytes.hpp"

namespace gpucrypt::modexp {

/// base^exponent mod modulus by mpz_powm, for any modulus but 0. Variable time, and GMP wipes nothing.
void gmp_power(std::span<std::uint8_t> result, ByteView base, ByteView exponent, ByteView modulus);

}  // namespace gpucrypt::modexp
