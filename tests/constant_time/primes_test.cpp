// Nothing about a prime that is kept steers a branch or an address. The library marks the random bytes that it draws.
#include "gpucrypt/primes.hpp"
#include "gpucrypt/rsa.hpp"
#include "gpucrypt/rsa_keygen.hpp"
#include "primes/numbers.hpp"
#include "primitives/rsa/key_state.hpp"
#include "valgrind.hpp"

namespace gpucrypt::test {
namespace {

class SecretPrimes : public ValgrindTest {};
GPUCRYPT_UNDER_VALGRIND(SecretPrimes);

TEST_P(SecretPrimes, Search) {
  EXPECT_TRUE(gmp_finds_prime(to_mpz(reveal(primes::generate(engine(), 130, 1), 0))));
  EXPECT_TRUE(gmp_finds_prime(to_mpz(reveal(primes::generate(engine(), 70, 1, {.safe = true}), 0)) / 2));
  EXPECT_EQ(reports(), 0);
}

TEST_P(SecretPrimes, Check) {
  const Bytes many_twos = to_bytes(3 * power_of_two(66) + 1);
  EXPECT_TRUE(primes::check(engine(), {secret(many_twos), secret(to_bytes(2, 3))}).all_ok());
  EXPECT_TRUE(primes::check(engine(), {secret(to_bytes(5)), secret(to_bytes(23))}, {.safe = true}).all_ok());
  EXPECT_EQ(reports(), 0);
}

TEST_P(SecretPrimes, RsaKey) {
  const rsa::PrivateKey key = rsa::generate_private_keys(engine(), 512, 1).front();
  const rsa::detail::PrivateState& state = rsa::detail::Access::secrets(key);
  for (const SecretBytes& number : {state.d, state.crt->dp, state.crt->dq, state.crt->q_inverse})
    EXPECT_GT(2 * longest_secret_run(number), number.size());
  EXPECT_EQ(longest_secret_run(state.public_half->n), 0);
  EXPECT_EQ(reports(), 0);
}

// The same check, on what it must catch.
class LeakedPrimes : public ValgrindTest {};
GPUCRYPT_UNDER_VALGRIND(LeakedPrimes);

TEST_P(LeakedPrimes, CountingTheTwosInALoopIsCaught) {
  const Results found = primes::generate(engine(), 32, 1);
  EXPECT_EQ(reports(), 0);
  int twos = 0;
  for (Limb even = to_limbs(found[0]).front() ^ 1; even % 2 == 0; even /= 2) ++twos;
  EXPECT_GT(reports(), 0);
  EXPECT_GT(declassify(twos), 0);
}

}  // namespace
}  // namespace gpucrypt::test
