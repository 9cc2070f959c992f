// Polynomials for the tests of ntru and study, and their judge: GMP, by Kronecker substitution.
#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "gpucrypt/error.hpp"
#include "gpucrypt/ntru.hpp"
#include "support/numbers.hpp"

namespace gpucrypt::test {

inline Bytes random_ternary(Random& random, std::size_t n) {
  Bytes ternary = random.bytes(n);
  for (std::uint8_t& byte : ternary) byte = static_cast<std::uint8_t>(byte % 3 - 1);
  return ternary;
}

inline Bytes widened(ByteView ternary) {
  Bytes wide;
  for (const std::uint8_t byte : ternary) wide.insert(wide.end(), {byte, byte == 0xff ? byte : std::uint8_t{0}});
  return wide;
}

inline unsigned coefficient(ByteView wide, std::size_t i) { return wide[2 * i] | wide[2 * i + 1] << 8; }

/// Each coefficient gets 64 bits of one integer, which no sum of 1,024 products can overflow.
inline Bytes gmp_convolution(const ntru::Ring& ring, ByteView a, ByteView b) {
  const auto as_integer = [&](ByteView wide) {
    std::vector<std::uint64_t> slots(ring.n);
    for (std::size_t i = 0; i < ring.n; ++i) slots[i] = coefficient(wide, i);
    mpz_class integer;
    mpz_import(integer.get_mpz_t(), ring.n, -1, sizeof slots[0], 0, 0, slots.data());
    return integer;
  };
  const mpz_class product = as_integer(a) * as_integer(b);
  std::vector<std::uint64_t> slots(2 * ring.n);
  mpz_export(slots.data(), nullptr, -1, sizeof slots[0], 0, 0, product.get_mpz_t());
  Bytes result(2 * ring.n);
  for (std::size_t i = 0; i < ring.n; ++i) {
    const std::uint64_t sum = (slots[i] + slots[i + ring.n]) % ring.q;
    result[2 * i] = static_cast<std::uint8_t>(sum);
    result[2 * i + 1] = static_cast<std::uint8_t>(sum >> 8);
  }
  return result;
}

inline Bytes copy_of(ByteView bytes) { return {bytes.begin(), bytes.end()}; }

/// The message of the Error that `call` must throw.
inline std::string refusal(ErrorCode code, const std::function<void()>& call) {
  try {
    call();
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), code) << error.what();
    return error.what();
  }
  return "nothing was thrown";
}

}  // namespace gpucrypt::test
