#include <vector>

#include "gpucrypt/modexp.hpp"
#include "gpucrypt/primes.hpp"
#include "primes/numbers.hpp"
#include "primitives/primes/probable.hpp"
#include "support/backends.hpp"

namespace gpucrypt::test {
namespace {

class PrimeCheck : public BackendTest {
 protected:
  void expect_verdicts_of_gmp(const std::vector<mpz_class>& numbers, bool safe = false) {
    std::vector<Bytes> given;
    for (const mpz_class& n : numbers) given.push_back(to_bytes(n));
    const Results verdicts = primes::check(engine(), given, {.safe = safe});
    ASSERT_EQ(verdicts.size(), numbers.size());
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      const bool is_prime = gmp_finds_prime(numbers[i]) && (!safe || gmp_finds_prime(numbers[i] / 2));
      EXPECT_EQ(verdicts.status(i), is_prime ? Status::ok : Status::not_prime) << numbers[i];
    }
  }

  Random random_{2};
};
GPUCRYPT_ON_EVERY_BACKEND(PrimeCheck);

TEST_P(PrimeCheck, SmallNumbers) {
  std::vector<mpz_class> numbers = {256, 257, 258, 561, 65537, 4294967291UL, 4294967297UL, 3 * 4294967291UL};
  for (int n = 0; n < (emulated() ? 10 : 130); ++n) numbers.emplace_back(n);
  expect_verdicts_of_gmp(numbers);
  if (!emulated()) expect_verdicts_of_gmp(numbers, true);
}

// Carmichael numbers (6k + 1)(12k + 1)(18k + 1) pass Fermat's test, and (2k + 1)(4k + 1) with k odd passes a quarter of
// Miller and Rabin's rounds. None has a factor that the sieve could find.
TEST_P(PrimeCheck, CompositesMadeToPass) {
  // The least strong pseudoprimes to the first 9, 12 and 13 prime bases.
  std::vector<mpz_class> numbers = {mpz_class("3825123056546413051"), mpz_class("318665857834031151167461"),
                                    mpz_class("3317044064679887385961981")};
  const auto all_prime = [](const std::vector<mpz_class>& all) { return std::ranges::all_of(all, gmp_finds_prime); };
  for (const std::size_t twos : {0, 1, 20}) {
    mpz_class k = random_.odd_number(16) << twos;
    while (!all_prime({6 * k + 1, 12 * k + 1, 18 * k + 1})) k += power_of_two(twos + 1);
    numbers.emplace_back((6 * k + 1) * (12 * k + 1) * (18 * k + 1));
  }
  mpz_class k = random_.odd_number(40);
  while (!all_prime({2 * k + 1, 4 * k + 1})) k += 2;
  numbers.insert(numbers.end(), emulated() ? 2 : 40, (2 * k + 1) * (4 * k + 1));
  numbers.emplace_back((2 * k + 1) * (2 * k + 1));
  expect_verdicts_of_gmp(numbers);
}

TEST_P(PrimeCheck, PrimesWithAnyPowerOfTwoBelowThem) {
  std::vector<mpz_class> numbers = {3 * power_of_two(66) + 1};
  if (!emulated()) {
    for (const std::size_t twos : {1, 2, 3, 31, 63, 64, 65, 100, 128, 129})
      numbers.push_back(prime_with_twos(144, twos, random_));
    numbers.insert(numbers.end(), {3 * power_of_two(534) + 1, power_of_two(521) - 1, power_of_two(523) - 1});
  }
  ASSERT_TRUE(gmp_finds_prime(numbers.front()));
  expect_verdicts_of_gmp(numbers);
}

TEST(PrimeChecks, APrimeFaces64Bases) {
  const Engine engine;
  EXPECT_TRUE(primes::check(engine, {to_bytes(251)}).ok(0));
  EXPECT_EQ(engine.counters().cpu_items, 64 * 4);  // a power, and three steps of the search among 6 squarings
}

// 91 = 7 * 13 passes for 18 of its 90 bases, and the Carmichael number 561 for 10 of 560. The margins are 7 standard
// deviations, which tell those from Fermat's 36 and 320, and from a fixed base.
TEST(PrimeChecks, ARoundPassesForTheStrongLiarsAlone) {
  const Engine engine;
  const auto passers = [&](int n, std::size_t rounds) {
    primes::Candidates candidates(5000);
    for (primes::Candidate& one : candidates) one.number = std::make_unique<const OddModulus>(to_bytes(n));
    primes::keep_miller_rabin_passers(EngineCore::enter(engine), candidates, rounds, primes::kMaxBits);
    return static_cast<double>(candidates.size());
  };
  EXPECT_NEAR(passers(91, 1), 1000, 200);
  EXPECT_NEAR(passers(91, 2), 200, 100);
  EXPECT_NEAR(passers(561, 1), 89, 68);
}

TEST(PrimeChecks, EachItemHasItsOwnVerdict) {
  const Engine engine;
  const Results failed = modexp::power(engine, Bytes{1}, Bytes{1}, Bytes{0});
  const Bytes padded_two = to_bytes(2, 9);
  const Bytes long_zero(3000);
  const Bytes too_large = to_bytes(power_of_two(primes::kMaxBits) + 1);
  const Bytes largest = to_bytes(power_of_two(primes::kMaxBits) - 1, 3000);
  const Results verdicts = primes::check(engine, {padded_two, too_large, failed[0], Bytes(), long_zero, largest});
  const std::vector<Status> expected = {Status::ok,        Status::number_too_large, Status::zero_modulus,
                                        Status::not_prime, Status::not_prime,        Status::not_prime};
  for (std::size_t i = 0; i < expected.size(); ++i) EXPECT_EQ(verdicts.status(i), expected[i]) << i;
  EXPECT_EQ(primes::check(engine, {to_bytes(13)}, {.safe = true}).message(0),
            "the number is prime, but (n - 1) / 2 is not");
  EXPECT_TRUE(primes::check(engine, {}).empty());
}

TEST(PrimeChecks, ALongBatchKeepsItsOrder) {
  Bytes numbers(70000, 4);
  const std::vector<std::size_t> places = {0, 255, 256, 65535, 65536, 69999};
  for (const std::size_t place : places) numbers[place] = 7;
  const Results verdicts = primes::check(Engine(), Batch::flat(numbers, 1));
  std::vector<std::size_t> passed;
  for (std::size_t i = 0; i < verdicts.size(); ++i) {
    if (verdicts.ok(i)) passed.push_back(i);
  }
  EXPECT_EQ(passed, places);
}

}  // namespace
}  // namespace gpucrypt::test
