#pragma once

#include <gtest/gtest.h>

#include <vector>

#include "gpucrypt/residues.hpp"
#include "support/backends.hpp"
#include "support/numbers.hpp"

namespace gpucrypt::test {

using Integers = std::vector<mpz_class>;

inline std::vector<Bytes> bytes_of(const Integers& numbers) {
  std::vector<Bytes> strings;
  for (const mpz_class& number : numbers) strings.push_back(to_bytes(number));
  return strings;
}

/// A failed item gives -1.
inline Integers integers_of(const residues::Residues& x) {
  const Results values = x.values();
  Integers numbers;
  for (std::size_t i = 0; i < values.size(); ++i) numbers.push_back(values.ok(i) ? to_mpz(values[i]) : -1);
  return numbers;
}

/// make(i) mod m for each i below `count`.
template <class Make>
Integers each_mod(const mpz_class& m, std::size_t count, const Make& make) {
  Integers numbers(count);
  for (std::size_t i = 0; i < count; ++i)
    mpz_mod(numbers[i].get_mpz_t(), mpz_class(make(i)).get_mpz_t(), m.get_mpz_t());
  return numbers;
}

/// Below `limit`, with the extremes and long runs of bits among them.
inline Integers hard_numbers(const mpz_class& limit, std::size_t count, Random& random) {
  return each_mod(limit, count, [&](std::size_t i) -> mpz_class {
    if (i % 11 == 3) return limit - 1;
    if (i == 5) return 0;
    return i % 2 == 0 ? random.below(limit) : random.runs(mpz_sizeinbase(limit.get_mpz_t(), 2));
  });
}

inline mpz_class gmp_multi_power(const Integers& bases, const mpz_class* exponents, const mpz_class& m) {
  mpz_class product = 1;
  for (const mpz_class& base : bases) product = product * gmp_power(base, *exponents++, m) % m;
  return product % m;
}

}  // namespace gpucrypt::test
