// The calls on unsigned numbers, on every back end, against GMP.
#include <set>

#include "fixture.hpp"
#include "primitives/paillier/scheme.hpp"

namespace gpucrypt::test {
namespace {

class PaillierRaw : public BackendTest {
 protected:
  Random random_{1999};
};
GPUCRYPT_ON_EVERY_BACKEND(PaillierRaw);

TEST_P(PaillierRaw, AgreesWithGmp) {
  std::vector<GmpPaillier> judges = {{512, 512}};
  if (!emulated()) judges.insert(judges.end(), {{257, 800}, {1024, 1024}});
  for (const GmpPaillier& judge : judges) {
    const PrivateKey key = key_of(judge);
    const std::vector<mpz_class> plain = {0, judge.n - 1, judge.p, random_.below(judge.n)};
    for (const paillier::EncryptionKey& encrypting : {paillier::EncryptionKey(key), {key.public_key()}}) {
      const Results ciphertexts = paillier::raw_encrypt(engine(), encrypting, bytes_of(plain));
      for (std::size_t i = 0; i < plain.size(); ++i) {
        ASSERT_EQ(ciphertexts.at(i).size(), 2 * key.public_key().bytes());
        EXPECT_EQ(judge.decrypt(to_mpz(ciphertexts[i])), plain[i]);
      }
    }
    std::vector<mpz_class> theirs;
    for (const mpz_class& m : plain) theirs.push_back(judge.encrypt(m, m == 0 ? judge.n - 1 : random_.below(judge.n)));
    const Results decrypted = paillier::raw_decrypt(engine(), key, bytes_of(theirs));
    for (std::size_t i = 0; i < plain.size(); ++i) EXPECT_EQ(to_mpz(decrypted.at(i)), plain[i]);
  }
  EXPECT_GT(items_run(), 0);
}

TEST_P(PaillierRaw, ArraysAgreeWithGmp) {
  const PrivateKey key = PrivateKey::generate(Engine({.backend = Backend::cpu}), 1024);
  const GmpPaillier judge(to_mpz(key.p()), to_mpz(key.q()));
  const EncryptedArray x =
      paillier::encrypt(engine(), key.public_key(), Plain(std::vector{1, -2, 3, 4, 0, -6}, {2, 3}));
  const EncryptedArray y = (matmul(x, {2, -1, 3}) - (x * -3 + 1).cumsum(1).sum(1)).take({1, 0});
  const Results ciphertexts = y.ciphertexts({.rerandomize = false});
  EXPECT_EQ(judge.decrypt(to_mpz(ciphertexts.at(0))), 2);
  EXPECT_EQ(judge.decrypt(to_mpz(ciphertexts.at(1))), 13);
  EXPECT_EQ(paillier::decrypt(engine(), key, y).integers(), (std::vector<std::int64_t>{2, 13}));
  EXPECT_GT(items_run(), 0);
}

using PaillierItems = PaillierTest;

TEST_F(PaillierItems, TheLargestKeyAgreesWithGmp) {
  // 2^2047 + 2^2046 and the first two offsets that give primes.
  const mpz_class start = 3 * power_of_two(2046);
  const GmpPaillier judge(start + 439, start + 469);
  const PrivateKey key = key_of(judge);
  ASSERT_EQ(key.public_key().bits(), paillier::kMaxKeyBits);
  const Results ciphertext = paillier::raw_encrypt(engine_, key, to_bytes(judge.n - 2));
  EXPECT_EQ(judge.decrypt(to_mpz(ciphertext.at(0))), judge.n - 2);
  EXPECT_EQ(to_mpz(paillier::raw_decrypt(engine_, key, ciphertext).at(0)), judge.n - 2);
}

TEST_F(PaillierItems, ABadCiphertextFailsAloneOnEveryRoute) {
  const mpz_class& n = judge_.n;
  const mpz_class good = judge_.encrypt(7, 3);
  const std::vector<mpz_class> numbers = {good, 0, n * n, judge_.p * 5, n * n + good, n, judge_.q, good};
  std::vector<Bytes> bytes = bytes_of(numbers);
  bytes.back() = to_bytes(good, 1000);
  const std::vector<Results> routes = {paillier::raw_decrypt(engine_, key_, bytes),
                                       paillier::raw_add(engine_, public_key_, bytes, to_bytes(good)),
                                       paillier::raw_add(engine_, public_key_, to_bytes(good), bytes),
                                       paillier::raw_multiply(engine_, public_key_, bytes, Bytes{0})};
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const bool is_long = numbers[i] >= n * n;
    const Status expected = numbers[i] == good ? Status::ok : is_long ? Status::out_of_range : Status::no_inverse;
    for (const Results& results : routes) EXPECT_EQ(results.status(i), expected) << i;
    if (expected == Status::ok) continue;
    const std::string cause = is_long ? "the ciphertext is not below n^2" : "the ciphertext shares a factor with n";
    EXPECT_EQ(routes[0].message(i), cause);
    EXPECT_TRUE(throws([&] { EncryptedArray::from_ciphertexts(engine_, public_key_, {bytes[0], bytes[i]}, {2}); },
                       ErrorCode::invalid_argument, "item 1: " + cause));
  }
  EXPECT_EQ(to_mpz(routes[0].at(7)), 7);
  EXPECT_EQ(paillier::raw_add(engine_, public_key_, bytes[1], bytes).status(7), Status::no_inverse);
  EXPECT_EQ(paillier::raw_decrypt(engine_, key_, routes[1]).status(2), Status::out_of_range);
}

TEST_F(PaillierItems, APlainNumberMustBeBelowN) {
  const std::vector<Bytes> numbers = {to_bytes(judge_.n), to_bytes(5, 400), to_bytes(power_of_two(3000)), {}};
  const Results ciphertexts = paillier::raw_encrypt(engine_, public_key_, numbers);
  const Results products = paillier::raw_multiply(engine_, public_key_, ciphertexts[1], numbers);
  for (const std::size_t i : {0, 2}) {
    EXPECT_EQ(ciphertexts.status(i), Status::out_of_range);
    EXPECT_EQ(products.status(i), Status::out_of_range);
  }
  EXPECT_EQ(judge_.decrypt(to_mpz(products.at(1))), 25);
  EXPECT_EQ(judge_.decrypt(to_mpz(ciphertexts.at(3))), 0);
  EXPECT_TRUE(paillier::raw_decrypt(engine_, key_, std::vector<Bytes>()).empty());
}

TEST_F(PaillierItems, SumsAndProductsAreRerandomizedUnlessToldNot) {
  const mpz_class square = judge_.n * judge_.n;
  const mpz_class a = judge_.encrypt(judge_.n - 4, 11);
  const mpz_class b = judge_.encrypt(9, 12);
  const auto sum = [&](bool fresh) {
    return to_mpz(paillier::raw_add(engine_, public_key_, to_bytes(a), to_bytes(b), {fresh}).at(0));
  };
  const auto product = [&](bool fresh) {
    return to_mpz(paillier::raw_multiply(engine_, public_key_, to_bytes(b), Bytes{0}, {fresh}).at(0));
  };
  EXPECT_EQ(sum(false), a * b % square);
  EXPECT_NE(sum(true), a * b % square);
  EXPECT_EQ(judge_.decrypt(sum(true)), 5);
  EXPECT_EQ(product(false), 1);
  EXPECT_NE(product(true), 1);
}

// Short randomness always has the symbol 1. Of 48 full ones, all have it with a chance of 2^-48.
TEST_F(PaillierItems, OnlyShortRandomnessKeepsTheJacobiSymbol) {
  const auto symbols = [&](const Results& ciphertexts) {
    std::set<int> seen;
    std::set<mpz_class> all;
    for (const ByteView ciphertext : ciphertexts) {
      seen.insert(mpz_jacobi(to_mpz(ciphertext).get_mpz_t(), judge_.n.get_mpz_t()));
      all.insert(to_mpz(ciphertext));
    }
    EXPECT_EQ(all.size(), ciphertexts.size());
    EXPECT_EQ(judge_.decrypt(*all.begin()), 0);
    return seen;
  };
  const std::vector<int> zeros(48);
  const std::set both = {-1, 1};
  for (const paillier::EncryptionKey& key : {paillier::EncryptionKey(key_), {public_key_}}) {
    EXPECT_EQ(symbols(paillier::encrypt(engine_, key, zeros).ciphertexts()), std::set{1});
    EXPECT_EQ(symbols(paillier::encrypt(engine_, key, zeros, {.short_randomness = false}).ciphertexts()), both);
  }
  EXPECT_EQ(symbols(paillier::raw_encrypt(engine_, key_, std::vector<Bytes>(48))), both);
  EXPECT_EQ(symbols((encrypt(zeros) * 2).ciphertexts()), both);
}

// No public route lets these through, so they stand for a miscomputed power.
TEST_F(PaillierItems, APowerThatIsWrongModuloOnePrimeIsWithheld) {
  const paillier::PrivateState& key = paillier::Access::state(key_);
  const auto numbers = bytes_of({judge_.p, judge_.encrypt(3, 2), 2 * judge_.q});
  const paillier::Opened opened =
      paillier::open(engine_, key, residues::from_numbers(key.crt(engine_)->whole, numbers));
  EXPECT_EQ(opened.statuses, (std::vector{Status::fault, Status::ok, Status::fault}));
  EXPECT_EQ(std::ranges::count(opened.plaintexts[0], 0), opened.plaintexts.width());
  EXPECT_EQ(engine_.counters().faults, 2);
}

}  // namespace
}  // namespace gpucrypt::test
