#include <map>
#include <set>

#include "gpucrypt/primes.hpp"
#include "primes/numbers.hpp"
#include "primitives/primes/probable.hpp"
#include "support/backends.hpp"
#include "support/errors.hpp"

namespace gpucrypt::test {
namespace {

bool has_form(const mpz_class& p, std::size_t bits, const primes::GenerateOptions& options) {
  return (p >> (bits - 1)) == 1 && (!options.top_two_bits || (p >> (bits - 2)) == 3) &&
         (!options.three_mod_four || p % 4 == 3) && gmp_finds_prime(p) && (!options.safe || gmp_finds_prime(p / 2));
}

void expect_new_primes(const Engine& engine, std::size_t bits, std::size_t count,
                       const primes::GenerateOptions& options = {}) {
  const Results found = primes::generate(engine, bits, count, options);
  std::set<mpz_class> distinct;
  for (const ByteView prime : found) {
    EXPECT_EQ(prime.size(), (bits + 7) / 8);
    EXPECT_TRUE(has_form(to_mpz(prime), bits, options)) << to_mpz(prime) << " of " << bits << " bits";
    distinct.insert(to_mpz(prime));
  }
  EXPECT_EQ(distinct.size(), count);
}

class NewPrimes : public BackendTest {};
GPUCRYPT_ON_EVERY_BACKEND(NewPrimes);

TEST_P(NewPrimes, HaveTheFormThatWasAskedFor) {
  expect_new_primes(engine(), 65, emulated() ? 1 : 9, {.three_mod_four = true, .top_two_bits = true});
  expect_new_primes(engine(), 56, emulated() ? 1 : 3, {.safe = true});
  EXPECT_GT(items_run(), 0);
  if (emulated()) return;
  for (const std::size_t bits : {63, 64, 97, 257, 512}) expect_new_primes(engine(), bits, 3);
  expect_new_primes(engine(), 129, 2, {.safe = true, .top_two_bits = true});
}

TEST(NewPrime, AtTheSizesInUse) {
  expect_new_primes(Engine(), 1024, 2);
  expect_new_primes(Engine(), 1536, 1, {.three_mod_four = true, .top_two_bits = true});
  expect_new_primes(Engine(), 512, 1, {.safe = true});
}

// There are 87 such primes. Chance alone takes the statistic to three times that less than once in 10^9 runs.
// Stepping from a random start would favour the primes after long gaps, and take it far beyond.
TEST(NewPrime, EveryOneIsEquallyLikely) {
  constexpr primes::GenerateOptions kOptions{.safe = true, .top_two_bits = true};
  std::map<unsigned long, double> counts;
  for (unsigned long p = 3 << 14; p < 1 << 16; ++p) {
    if (has_form(p, 16, kOptions)) counts[p] = 0;
  }
  const std::size_t kinds = counts.size();
  constexpr std::size_t kEach = 12;
  for (const ByteView prime : primes::generate(Engine(), 16, kEach * kinds, kOptions)) ++counts[to_mpz(prime).get_ui()];
  ASSERT_EQ(counts.size(), kinds);
  double chi_squared = 0;
  for (const auto& [prime, count] : counts) chi_squared += (count - kEach) * (count - kEach) / kEach;
  EXPECT_LT(chi_squared, 3.0 * static_cast<double>(kinds));
}

TEST(NewPrime, BitsThatWereNotAskedForVary) {
  std::set<mpz_class> forms;
  for (const ByteView prime : primes::generate(Engine(), 32, 200)) forms.insert(to_mpz(prime) & 0x40000006);
  EXPECT_EQ(forms.size(), 8);
}

// FIPS 186-5, table B.1, asks for at most 5, 4 and 4 rounds at 1024, 1536 and 2048 bits.
TEST(NewPrime, RoundsFollowTheBound) {
  const std::map<std::size_t, std::size_t> rounds = {{16, 72}, {256, 72}, {512, 15}, {1024, 7}, {1536, 5}, {2048, 4}};
  for (const auto& [bits, expected] : rounds) EXPECT_EQ(primes::average_case_rounds(bits), expected) << bits;
}

TEST(NewPrime, SizesOutOfRangeAreNamed) {
  for (const std::size_t bits : {0, 15, 16385}) {
    EXPECT_TRUE(throws([&] { (void)primes::generate(Engine(), bits, 1); }, ErrorCode::invalid_argument,
                       "16 to 16384 bits, not " + std::to_string(bits)));
  }
  EXPECT_TRUE(primes::generate(Engine(), 1024, 0).empty());
}

}  // namespace
}  // namespace gpucrypt::test
