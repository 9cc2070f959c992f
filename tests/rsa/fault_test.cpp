// Planted faults: the caller gets the right answer or an error, and never a result that could give away a prime.
#include <gmp.h>

#include <atomic>

#include "expect.hpp"
#include "primitives/rsa/key_state.hpp"

namespace {

// The squarings so far, and which of them go wrong.
std::atomic<long> squarings = 0;
long first_wrong = -1;
long last_wrong = -1;

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap gives these names
extern "C" void __real___gmpn_sec_sqr(mp_ptr, mp_srcptr, mp_size_t, mp_ptr);
extern "C" void __wrap___gmpn_sec_sqr(mp_ptr square, mp_srcptr x, mp_size_t size, mp_ptr scratch) {
  __real___gmpn_sec_sqr(square, x, size, scratch);
  const long number = squarings++;
  if (number >= first_wrong && number <= last_wrong) square[number % size] ^= mp_limb_t{1} << number % 64;
}
// NOLINTEND(bugprone-reserved-identifier)

namespace gpucrypt::test {
namespace {

class RsaFaults : public BackendTest {};
GPUCRYPT_ON_EVERY_BACKEND(RsaFaults);

// A bit that flips in memory after the key was checked. Under the CRT it spoils one half, as in the Bellcore attack.
TEST_P(RsaFaults, ACorruptKeyGivesErrorsAndSparesItsNeighbours) {
  using State = rsa::detail::PrivateState;
  const std::vector<std::pair<bool, SecretBytes& (*)(State&)>> victims = {
      {true, [](State& key) -> SecretBytes& { return key.crt->dp; }},
      {true, [](State& key) -> SecretBytes& { return key.crt->dq; }},
      {true, [](State& key) -> SecretBytes& { return key.crt->q_inverse; }},
      {false, [](State& key) -> SecretBytes& { return key.d; }}};
  const SeededKey seed(512);
  const rsa::PrivateKey good = seed.key();
  const Bytes block = to_bytes(Random(5).below(seed.n), 64);
  const Bytes power = seed.raise_to_e(block);

  for (const auto& [crt, victim] : victims) {
    const auto state = rsa::detail::make_private_state({.n = to_bytes(seed.n),
                                                        .e = to_bytes(seed.e),
                                                        .d = to_bytes(seed.d),
                                                        .p = to_bytes(seed.primes[0]),
                                                        .q = to_bytes(seed.primes[1])});
    victim(*state)[17] ^= 4;
    const rsa::PrivateKey bad = rsa::detail::Access::key(state);
    const std::uint64_t before = engine().counters().faults;
    const Results results = rsa::sign_raw(engine(), std::vector{bad, good, good, bad, good},
                                          {power, power, {}, power, power}, {.crt = crt});
    using enum Status;
    EXPECT_EQ(statuses(results), (std::vector{fault, ok, wrong_length, fault, ok}));
    EXPECT_EQ(all_hex(results), all_hex({{}, block, {}, {}, block}));
    EXPECT_EQ(engine().counters().faults - before, 4);
    EXPECT_EQ(rsa::decrypt(engine(), bad, rsa::Pkcs1Encryption{}, {power}, {.crt = crt}).status(0), fault);
  }
}

class RsaArithmeticFaults : public testing::TestWithParam<bool> {
 protected:
  [[nodiscard]] Results sign_with_wrong_squarings(long first, long last, bool blinding = false) const {
    squarings = 0;
    first_wrong = first;
    last_wrong = last;
    Results results =
        rsa::sign(engine_, key_, rsa::Pkcs1Signature{}, {"a", "b"}, {.crt = GetParam(), .blinding = blinding});
    first_wrong = last_wrong = -1;
    return results;
  }

  Engine engine_{{.backend = Backend::reference}};
  rsa::PrivateKey key_ = SeededKey(512).key();
};
INSTANTIATE_TEST_SUITE_P(, RsaArithmeticFaults, testing::Bool(),
                         [](const auto& crt) { return crt.param ? "crt" : "no_crt"; });

// The steps reach into each power and into the check itself.
TEST_P(RsaArithmeticFaults, OneWrongSquaringIsCountedAndPutRight) {
  const auto expected = all_hex(sign_with_wrong_squarings(-1, -1));
  const long total = squarings;
  ASSERT_GT(total, 1000);
  std::uint64_t planted = 0;
  for (long wrong = total - 1; wrong >= 0; wrong -= 7) {
    ASSERT_EQ(all_hex(sign_with_wrong_squarings(wrong, wrong)), expected) << wrong;
    ASSERT_EQ(engine_.counters().faults, ++planted) << wrong;
  }
}

// Blinding starts a call with two squarings of the key's pair, and a fault there would spoil every later pair too.
TEST_P(RsaArithmeticFaults, AWrongBlindingPairIsCountedAndReplaced) {
  const auto expected = all_hex(sign_with_wrong_squarings(-1, -1));
  const long unblinded = squarings;
  ASSERT_EQ(all_hex(sign_with_wrong_squarings(-1, -1, true)), expected);
  ASSERT_GT(squarings, unblinded);
  for (const long wrong : {0, 1}) {
    const std::uint64_t before = engine_.counters().faults;
    EXPECT_EQ(all_hex(sign_with_wrong_squarings(wrong, wrong, true)), expected);
    EXPECT_GT(engine_.counters().faults, before);
  }
}

TEST_P(RsaArithmeticFaults, ALastingFaultGivesErrors) {
  const Results results = sign_with_wrong_squarings(0, 1L << 40);
  EXPECT_EQ(statuses(results), std::vector(2, Status::fault));
  EXPECT_EQ(all_hex(results), std::vector<std::string>(2));
}

}  // namespace
}  // namespace gpucrypt::test
