#include "bignum/divisor.hpp"

#include <gtest/gtest.h>

#include "bignum/odd_modulus.hpp"
#include "support/numbers.hpp"

namespace gpucrypt::test {
namespace {

mpz_class value_of(LimbView limbs) {
  Bytes bytes(8 * limbs.size());
  store_limbs(bytes, limbs);
  return to_mpz(bytes);
}

void expect_remainder(const mpz_class& x, const mpz_class& divisor, std::size_t limbs) {
  const Limbs given = to_limbs(to_bytes(divisor), limbs);
  const Limbs remainder = Divisor(given).remainder(to_limbs(to_bytes(x)));
  ASSERT_EQ(remainder.size(), given.size());
  ASSERT_EQ(value_of(remainder), x % divisor) << x << " mod " << divisor << " in " << limbs << " limbs";
}

TEST(Divisor, AgreesWithGmpOnLongRunsOfOnesAndZeros) {
  Random random(1);
  for (int i = 0; i < 20000; ++i)
    expect_remainder(random.runs(random.index(900)), random.runs(1 + random.index(400)), random.index(10));
}

// A top limb of 2^63 over limbs of ones makes the quotient estimate 2 too large, and a dividend just below a multiple
// of 2^64 times the divisor makes it overflow.
TEST(Divisor, CorrectsItsWorstEstimates) {
  for (std::size_t bits = 64; bits <= 320; bits += 64) {
    for (const mpz_class& divisor : {mpz_class(power_of_two(bits - 1) + power_of_two(bits - 64) - 1),
                                     power_of_two(bits - 1), mpz_class(power_of_two(bits) - 1)}) {
      for (int below = 0; below < 6; ++below) {
        const mpz_class multiple = divisor * (power_of_two(64) - below);
        for (const int offset : {-1, 0, 1}) expect_remainder(multiple + offset, divisor, 1);
      }
    }
  }
}

TEST(OddModulus, HasTheMontgomeryConstants) {
  Random random(2);
  for (const std::size_t bits : {1, 2, 63, 64, 65, 1024, 16384}) {
    for (const mpz_class& m : hard_moduli(bits, random)) {
      const OddModulus modulus(to_bytes(m, bits / 8 + 9));
      EXPECT_EQ((m * modulus.negated_inverse() + 1) % power_of_two(64), 0);
      for (const std::size_t r_bits : {bits, bits + 47})
        EXPECT_EQ(value_of(modulus.r_squared(r_bits)), power_of_two(2 * r_bits) % m);
    }
  }
}

}  // namespace
}  // namespace gpucrypt::test
