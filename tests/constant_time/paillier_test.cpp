// Paillier under valgrind, as .ci/steps/paillier.sh runs it. Primes, plaintexts, factors and randomness are secret.
#include "gpucrypt/paillier_array.hpp"
#include "heap_watch.hpp"
#include "valgrind.hpp"

namespace gpucrypt::test {
namespace {

class PaillierSecrets : public ValgrindTest {
 protected:
  template <class T>
  paillier::Plain secret_numbers(std::vector<T> numbers) {
    mark_secret({numbers.data(), numbers.size() * sizeof(T)});
    paillier::Plain plain(numbers);
    wipe(numbers.data(), numbers.size() * sizeof(T));
    return plain;
  }
};
GPUCRYPT_UNDER_VALGRIND(PaillierSecrets);

TEST_P(PaillierSecrets, SteerNothingAndAreWiped) {
  const ByteView number = secret(Bytes{1, 2, 3, 4, 5, 6, 7, 8, 9});
  const auto use = [&] {
    const auto key = paillier::PrivateKey::generate(engine(), 1024);
    EXPECT_GT(longest_secret_run(ByteArgument(key.p())), 50);
    if (GetParam() == "portable") paillier::PrivateKey::parse(engine(), key.serialize());
    const paillier::Plain reals = secret_numbers<double>({0.5, -1e-9, 0});
    const paillier::Plain integers = secret_numbers<std::int64_t>({-7, 300, 1});
    const auto x = paillier::encrypt(engine(), key.public_key(), reals);
    const auto y = paillier::encrypt(engine(), key, integers, {.short_randomness = false});
    const auto z = (x * reals - y / integers + reals).cumsum() + matmul(reals, y * integers - integers);
    std::vector<double> values = paillier::decrypt(engine(), key, z.rerandomized()).doubles();
    EXPECT_GT(longest_secret_run({values.data(), 8}), 6);
    wipe(values.data(), values.size() * sizeof(double));

    const auto packed = paillier::encrypt_packed(engine(), key, integers, 1, {.bound = 300});
    std::vector<std::int64_t> sums = paillier::decrypt(engine(), key, packed + packed).integers();
    wipe(sums.data(), sums.size() * sizeof(std::int64_t));

    const Results product = paillier::raw_multiply(
        engine(), key.public_key(), paillier::raw_encrypt(engine(), key, number), number, {.rerandomize = false});
    EXPECT_GT(longest_secret_run(ByteArgument(paillier::raw_decrypt(engine(), key, product).at(0))), 15);
  };
  EXPECT_EQ(count_unwiped_blocks([](ByteView block) { return longest_secret_run(block) >= 8; }, use), 0);
  EXPECT_EQ(reports(), 0);
}

// The marks reach the encoding: a bound is public, and so must be caught.
class PaillierWithASecretBound : public PaillierSecrets {};
GPUCRYPT_UNDER_VALGRIND(PaillierWithASecretBound);

TEST_P(PaillierWithASecretBound, IsCaught) {
  const paillier::PublicKey key(to_bytes(power_of_two(1279) - 1));
  (void)paillier::encrypt(engine(), key, std::vector<int>(), {.bound = secret_numbers<double>({2.5})});
  EXPECT_GT(reports(), 0);
}

}  // namespace
}  // namespace gpucrypt::test
