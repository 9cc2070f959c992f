// Test inputs, and GMP as the judge.
#pragma once

#include <gmpxx.h>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "gpucrypt/bytes.hpp"
#include "gpucrypt/gmp.hpp"

namespace gpucrypt::test {

/// Seeded, so that a failure repeats.
class Random {
 public:
  explicit Random(unsigned long seed) { state_.seed(seed); }

  mpz_class below(const mpz_class& limit) { return state_.get_z_range(limit); }
  /// In [0, limit).
  std::size_t index(std::size_t limit) { return below(limit).get_ui(); }
  /// Exactly `bits` long.
  mpz_class number(std::size_t bits);
  mpz_class odd_number(std::size_t bits) { return number(bits) | 1; }
  /// Exactly `bits` long, in long runs of ones and zeros, which make long carries.
  mpz_class runs(std::size_t bits);
  Bytes bytes(std::size_t count);

 private:
  gmp_randclass state_{gmp_randinit_default};
};

mpz_class power_of_two(std::size_t exponent);
mpz_class gmp_power(const mpz_class& base, const mpz_class& exponent, const mpz_class& modulus);

/// Odd moduli of exactly `bits` bits: 2^k - 1, 2^(k-1) + 1, one in long runs and a random one.
std::vector<mpz_class> hard_moduli(std::size_t bits, Random& random);

std::string to_hex(ByteView bytes);
Bytes from_hex(std::string_view hex);

}  // namespace gpucrypt::test
