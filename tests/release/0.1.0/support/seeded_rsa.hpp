// RSA keys for tests, the same on every run. Their primes follow from a formula, so they guard nothing.
#pragma once

#include <gmpxx.h>

#include <cstddef>
#include <string>
#include <vector>

#include "gpucrypt/bytes.hpp"
#include "gpucrypt/rsa_keys.hpp"

namespace gpucrypt::test {

/// A prime with its top two bits set. Indices 0 and 1 take no time at half of each usual key size.
mpz_class seeded_prime(std::size_t bits, unsigned index);

struct SeededKey {
  /// Two primes of about half the size. Keys with different variants have different primes.
  explicit SeededKey(std::size_t bits, unsigned variant = 0);
  /// e is the first number from `least_e` on that suits the primes.
  explicit SeededKey(std::vector<mpz_class> all_primes, const mpz_class& least_e = 65537);

  /// PKCS#1, from the members as they now are.
  [[nodiscard]] Bytes der() const;
  [[nodiscard]] std::string pem() const;
  [[nodiscard]] rsa::PrivateKey key() const { return rsa::PrivateKey::parse(der()); }

  [[nodiscard]] std::size_t bytes() const { return (mpz_sizeinbase(n.get_mpz_t(), 2) + 7) / 8; }
  /// block^e mod n, by GMP.
  [[nodiscard]] Bytes raise_to_e(ByteView block) const;

  std::vector<mpz_class> primes;
  mpz_class n = 1;
  mpz_class e;
  mpz_class d;
  mpz_class dp;
  mpz_class dq;
  mpz_class qi;
};

/// A PEM block.
std::string armour(const std::string& label, ByteView der);

}  // namespace gpucrypt::test
