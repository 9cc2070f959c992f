// Private and public powers on every back end, under keys of every size and shape, held to GMP and OpenSSL.
#include "cli/rsa_peers.hpp"
#include "expect.hpp"

namespace gpucrypt::test {
namespace {

class Rsa : public BackendTest {
 protected:
  // One batch with a key for each item. Raising to e is a permutation, so a block is the only right answer.
  void expect_raw_powers(const std::vector<SeededKey>& seeds, std::size_t blocks_per_key,
                         const rsa::Options& options = {}) const {
    std::vector<rsa::PrivateKey> loaded;
    loaded.reserve(seeds.size());
    for (const SeededKey& seed : seeds) loaded.push_back(seed.key());

    Random random(seeds.size());
    std::vector<std::reference_wrapper<const rsa::PrivateKey>> keys;
    std::vector<rsa::PublicKey> public_keys;
    std::vector<Bytes> blocks;
    std::vector<Bytes> powers;
    for (std::size_t i = 0; i < blocks_per_key * seeds.size(); ++i) {
      const SeededKey& seed = seeds[i % seeds.size()];
      const std::vector<mpz_class> edges = {random.below(seed.n), seed.n - 1, 0, 1, seed.primes[0], seed.primes[1]};
      const std::size_t round = i / seeds.size();
      keys.emplace_back(loaded[i % seeds.size()]);
      public_keys.push_back(keys.back().get().public_key());
      blocks.push_back(to_bytes(round < edges.size() ? edges[round] : random.below(seed.n), seed.bytes()));
      powers.push_back(seed.raise_to_e(blocks.back()));
    }
    EXPECT_EQ(all_hex(rsa::sign_raw(engine(), keys, powers, options)), all_hex(blocks));
    EXPECT_EQ(all_hex(rsa::encrypt(engine(), public_keys, rsa::Raw{}, blocks)), all_hex(powers));
    EXPECT_EQ(engine().counters().faults, 0);
  }
};
GPUCRYPT_ON_EVERY_BACKEND(Rsa);

SeededKey with_primes_of(const std::vector<std::size_t>& sizes) {
  std::vector<mpz_class> primes;
  primes.reserve(sizes.size());
  for (const std::size_t bits : sizes) primes.push_back(seeded_prime(bits, static_cast<unsigned>(primes.size())));
  return SeededKey(primes);
}

TEST_P(Rsa, MixesSmallSizes) {
  expect_raw_powers({SeededKey(512), SeededKey(1025), SeededKey(513), SeededKey(768), SeededKey(1024), SeededKey(519),
                     SeededKey(1024, 1), SeededKey(1536), SeededKey(2048)},
                    emulated() ? 2 : 7);
}

TEST_P(Rsa, MixesLargeSizes) {
  expect_raw_powers({SeededKey(4096), SeededKey(3072), SeededKey(8192), SeededKey(6144)}, emulated() ? 1 : 2);
}

TEST_P(Rsa, TakesTheLargestKey) { expect_raw_powers({SeededKey(16384)}, 1); }

TEST_P(Rsa, TakesPrimesInEitherOrderAndOfAnyLength) {
  const mpz_class a = seeded_prime(256, 0);
  const mpz_class b = seeded_prime(256, 1);
  expect_raw_powers({SeededKey({a, b}), SeededKey({b, a}), with_primes_of({200, 824}), with_primes_of({824, 200}),
                     with_primes_of({257, 263}), SeededKey({mpz_class(3), seeded_prime(512, 0)}),
                     SeededKey({seeded_prime(512, 0), mpz_class(3)})},
                    emulated() ? 2 : 7);
}

TEST_P(Rsa, TakesAnyPublicExponent) {
  const std::vector<mpz_class> primes = {seeded_prime(320, 0), seeded_prime(320, 1)};
  expect_raw_powers({SeededKey(primes, 3), SeededKey(primes, power_of_two(64) + 1),
                     SeededKey(primes, Random(1).number(639)), SeededKey(primes)},
                    emulated() ? 1 : 7);
}

TEST_P(Rsa, TakesMoreThanTwoPrimes) {
  expect_raw_powers({with_primes_of({200, 210, 220}), SeededKey(512), with_primes_of({130, 130, 130, 130, 130})}, 6);
}

TEST_P(Rsa, GivesTheSameWithoutTheCrt) {
  expect_raw_powers({SeededKey(513), SeededKey(1024)}, emulated() ? 2 : 7, {.crt = false});
}

TEST_P(Rsa, SignsAsOpensslDoesAtEveryBatchLength) {
  const SeededKey seed(512);
  const rsa::PrivateKey key = seed.key();
  cli::OpensslSignatures openssl(cli::openssl_private_key(seed.pem()), rsa::Pkcs1Signature{});
  Random random(2);
  Results signatures;
  std::size_t total = 0;
  for (const std::size_t count : emulated() ? std::vector{33, 0, 1} : std::vector{600, 0, 1, 2, 3, 7, 8, 9, 13, 33}) {
    std::vector<Bytes> messages;
    std::vector<Bytes> expected;
    while (messages.size() < count) expected.push_back(openssl.sign(messages.emplace_back(random.bytes(9))));
    rsa::sign(engine(), key, rsa::Pkcs1Signature{}, messages, signatures);
    ASSERT_EQ(all_hex(signatures), all_hex(expected)) << count;
    total += count;
  }
  EXPECT_EQ(items_run(), total);
}

TEST_P(Rsa, RefusesABadItemAlone) {
  const SeededKey seed(515);
  const Bytes good = seed.raise_to_e(to_bytes(5));
  const Bytes too_long = to_bytes(to_mpz(good), good.size() + 1);
  const std::vector<Bytes> blocks = {Bytes(),  good, to_bytes(seed.n), Bytes(good.size(), 0xff), Bytes(good.size() - 1),
                                     too_long, good};
  const Results results = rsa::decrypt(engine(), seed.key(), rsa::Raw{}, blocks);
  using enum Status;
  EXPECT_EQ(statuses(results),
            (std::vector{wrong_length, ok, out_of_range, out_of_range, wrong_length, wrong_length, ok}));
  const Bytes five = to_bytes(5, good.size());
  EXPECT_EQ(all_hex(results), all_hex({{}, five, {}, {}, {}, {}, five}));
  EXPECT_EQ(results.message(5), "the ciphertext has 66 bytes, not 65");
  EXPECT_EQ(items_run(), 2);
}

}  // namespace
}  // namespace gpucrypt::test
