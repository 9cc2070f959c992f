// Paillier's scheme in GMP, by the formulas of the 1999 paper and without the CRT, as the tests' judge.
#pragma once

#include <gmpxx.h>

#include <cstddef>

#include "support/numbers.hpp"

namespace gpucrypt::test {

struct GmpPaillier {
  GmpPaillier(mpz_class first, mpz_class second) : p(std::move(first)), q(std::move(second)) {}
  /// With seeded primes of these lengths.
  GmpPaillier(std::size_t p_bits, std::size_t q_bits, unsigned long seed = 1)
      : GmpPaillier(prime(p_bits, 2 * seed), prime(q_bits, 2 * seed + 1)) {}

  [[nodiscard]] mpz_class encrypt(const mpz_class& m, const mpz_class& r) const {
    return gmp_power(n + 1, (m % n + n) % n, n * n) * gmp_power(r, n, n * n) % (n * n);
  }
  [[nodiscard]] mpz_class decrypt(const mpz_class& c) const {
    const mpz_class lambda = lcm(p - 1, q - 1);
    mpz_class mu;
    mpz_invert(mu.get_mpz_t(), lambda.get_mpz_t(), n.get_mpz_t());
    return (gmp_power(c, lambda, n * n) - 1) / n * mu % n;
  }

  mpz_class p;
  mpz_class q;
  mpz_class n = p * q;

 private:
  static mpz_class prime(std::size_t bits, unsigned long seed) {
    mpz_class number = Random(seed).number(bits) | power_of_two(bits - 2);
    mpz_nextprime(number.get_mpz_t(), number.get_mpz_t());
    return number;
  }
};

}  // namespace gpucrypt::test
