// Optional: conversions for programs that use mpz_class. Link them with gmpxx and gmp. GMP's integers are neither
// constant-time nor wiped, so keep secrets out of them.
#pragma once

#include <gmpxx.h>

#include <algorithm>
#include <cstddef>

#include "gpucrypt/bytes.hpp"
#include "gpucrypt/error.hpp"

namespace gpucrypt {

/// The number in big-endian bytes, with leading zeros up to `min_length`. Throws if it is negative.
inline Bytes to_bytes(const mpz_class& number, std::size_t min_length = 1) {
  if (sgn(number) < 0) throw Error(ErrorCode::invalid_argument, "a negative number has no byte string");
  const std::size_t length = sgn(number) == 0 ? 0 : (mpz_sizeinbase(number.get_mpz_t(), 2) + 7) / 8;
  Bytes bytes(std::max(length, min_length));
  mpz_export(bytes.data() + bytes.size() - length, nullptr, 1, 1, 0, 0, number.get_mpz_t());
  return bytes;
}

inline mpz_class to_mpz(ByteArgument big_endian) {
  mpz_class number;
  mpz_import(number.get_mpz_t(), big_endian.size(), 1, 1, 0, 0, big_endian.data());
  return number;
}

}  // namespace gpucrypt
