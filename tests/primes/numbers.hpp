// Primes of chosen forms, from GMP.
#pragma once

#include <gmpxx.h>

#include <cstddef>

#include "support/numbers.hpp"

namespace gpucrypt::test {

inline bool gmp_finds_prime(const mpz_class& n) { return mpz_probab_prime_p(n.get_mpz_t(), 25) != 0; }

/// The first prime among start, start + step, and so on.
inline mpz_class first_prime(mpz_class start, const mpz_class& step) {
  while (!gmp_finds_prime(start)) start += step;
  return start;
}

/// A prime p for which p - 1 has exactly so many factors of two. It has `bits` bits, if that leaves enough choice.
inline mpz_class prime_with_twos(std::size_t bits, std::size_t twos, Random& random) {
  return first_prime((random.odd_number(bits - twos) << twos) + 1, power_of_two(twos + 1));
}

}  // namespace gpucrypt::test
