// The sieve and the divisibility routines, against GMP.
#include <gtest/gtest.h>

#include <cfenv>
#include <vector>

#include "bignum/gcd.hpp"
#include "primes/numbers.hpp"
#include "primitives/primes/sieve.hpp"

namespace gpucrypt::test {
namespace {

Limbs limbs_of(const mpz_class& x, std::size_t count) { return to_limbs(to_bytes(x), count); }

TEST(Divisibility, AgreesWithGmp) {
  Random random(1);
  for (const std::size_t count : {1, 2, 3, 5, 16}) {
    const std::size_t bits = 64 * count;
    std::vector<mpz_class> numbers = {1, 2, power_of_two(bits - 1), power_of_two(bits) - 1, power_of_two(bits) - 2};
    const mpz_class shared = random.number(bits / 2);
    for (int i = 0; i < 3; ++i) {
      const std::size_t twos = random.index(bits - 1);
      numbers.emplace_back(random.runs(bits - twos) << twos);
      numbers.emplace_back(shared * random.number(bits / 2));
    }
    for (const mpz_class& a : numbers) {
      EXPECT_EQ(odd_part(limbs_of(a, count)), limbs_of(a >> mpz_scan1(a.get_mpz_t(), 0), count)) << a;
      for (const mpz_class& b : numbers) {
        EXPECT_EQ(quotient(limbs_of(a, count), limbs_of(b, 1)), limbs_of(a / b, count)) << a << " " << b;
        EXPECT_EQ(least_common_multiple(limbs_of(a, count), limbs_of(b, count)), limbs_of(lcm(a, b), 2 * count))
            << a << " " << b;
      }
    }
  }
}

// Numbers that only one prime rules out, or none, and some whose sums are the largest.
std::vector<mpz_class> numbers_to_sieve(std::size_t bits, unsigned long largest, const mpz_class& primorial) {
  Random random(bits);
  std::vector<mpz_class> numbers;
  for (unsigned long less = 1; less < 200; less += 2) numbers.emplace_back(power_of_two(bits) - less);
  const auto rough = [&] {
    mpz_class x = random.odd_number(bits - 19);
    while (gcd(x, primorial) != 1) x += 2;
    return x;
  };
  const mpz_class cofactor = rough();
  for (const mpz_class& prime :
       {mpz_class(3), mpz_class(53), mpz_class(largest), first_prime(largest / 2, 1), first_prime(largest + 1, 1)}) {
    numbers.emplace_back(cofactor * prime);
    mpz_class half = cofactor * prime;
    while (prime > 3 && gcd(mpz_class(2 * half + 1), primorial) != 1) half += 2 * prime;
    numbers.emplace_back(2 * half + 1);
  }
  for (int i = 0; i < 21; ++i) numbers.push_back(rough());
  return numbers;
}

TEST(Sieve, KeepsExactlyTheNumbersWithoutSmallFactorsInAnyRoundingMode) {
  for (const std::size_t bits : {64, 300, 1024, 2304}) {
    for (const bool safe : {false, true}) {
      const primes::Sieve plain(SimdLevel::portable, bits, safe);
      mpz_class primorial;
      mpz_primorial_ui(primorial.get_mpz_t(), plain.largest_prime());
      primorial /= 2;
      std::vector<std::uint32_t> digits;
      std::vector<std::size_t> expected;
      for (const mpz_class& n : numbers_to_sieve(bits, plain.largest_prime(), primorial)) {
        const std::size_t index = digits.size() / plain.digits();
        if (gcd(safe ? mpz_class(n * (n - 1)) : n, primorial) == 1) expected.push_back(index);
        digits.resize(digits.size() + plain.digits());
        mpz_export(&digits[index * plain.digits()], nullptr, -1, 4, 0, 0, n.get_mpz_t());
      }
      EXPECT_FALSE(expected.empty());
      for (const SimdLevel level : {SimdLevel::portable, SimdLevel::avx2, SimdLevel::avx512}) {
        if (level > supported_simd_level()) continue;
        std::fesetround(FE_UPWARD);
        const std::vector<std::size_t> survivors = primes::Sieve(level, bits, safe).survivors(digits);
        EXPECT_EQ(std::fegetround(), FE_UPWARD);
        std::fesetround(FE_TONEAREST);
        EXPECT_EQ(survivors, expected) << bits << " bits, level " << static_cast<int>(level) << ", safe " << safe;
      }
    }
  }
}

}  // namespace
}  // namespace gpucrypt::test
