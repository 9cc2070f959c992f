#include "bignum/inverse.hpp"

#include <gtest/gtest.h>

#include "support/numbers.hpp"

namespace gpucrypt::test {
namespace {

TEST(SecretInverse, MatchesGmp) {
  Random random(62);
  for (const std::size_t bits : {2, 7, 61, 62, 63, 64, 65, 124, 128, 521, 1984, 2048, 8192}) {
    for (const mpz_class& m : hard_moduli(bits, random)) {
      const OddModulus modulus(ByteArgument(to_bytes(m)));
      std::vector<mpz_class> numbers = {0, 1, 2, m - 1, m / 2, m / 3, power_of_two(bits - 1), random.runs(bits)};
      for (std::size_t i = 0; i < 2000 / bits; ++i) numbers.push_back(random.below(m));
      for (mpz_class& number : numbers) {
        number %= m;
        Limbs x = to_limbs(ByteArgument(to_bytes(number, modulus.bytes())));
        mpz_class expected;
        const bool exists = mpz_invert(expected.get_mpz_t(), number.get_mpz_t(), m.get_mpz_t()) != 0;
        ASSERT_EQ(invert_secret(x, modulus), exists ? ~Mask{0} : 0) << number << " mod " << m;
        Bytes inverse(8 * x.size());
        store_limbs(inverse, x);
        ASSERT_TRUE(!exists || to_mpz(inverse) == expected) << number << " mod " << m;
      }
    }
  }
}

}  // namespace
}  // namespace gpucrypt::test
