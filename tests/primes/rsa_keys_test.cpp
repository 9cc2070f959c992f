// New RSA keys: libcrypto's check, and the conditions of FIPS 186-5, appendix A.1.1.
#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/pem.h>

#include <set>

#include "base/libcrypto.hpp"
#include "gpucrypt/rsa.hpp"
#include "gpucrypt/rsa_keygen.hpp"
#include "primes/numbers.hpp"
#include "primitives/rsa/key_generation.hpp"
#include "support/backends.hpp"
#include "support/errors.hpp"

namespace gpucrypt::test {
namespace {

constexpr unsigned long kE = 65537;

// 0 if there is none.
mpz_class gmp_exponent(const mpz_class& p, const mpz_class& q) {
  const mpz_class lambda = lcm(mpz_class(p - 1), mpz_class(q - 1));
  mpz_class d;
  return mpz_invert(d.get_mpz_t(), mpz_class(kE).get_mpz_t(), lambda.get_mpz_t()) != 0 ? d : 0;
}

// Returns its primes.
std::set<mpz_class> expect_good_key(ByteView pem, std::size_t bits, std::string password = {}) {
  const Owned<BIO, BIO_free> text(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())));
  const Owned<EVP_PKEY, EVP_PKEY_free> key(PEM_read_bio_PrivateKey(text.get(), nullptr, nullptr, password.data()));
  const Owned<EVP_PKEY_CTX, EVP_PKEY_CTX_free> context(EVP_PKEY_CTX_new(key.get(), nullptr));
  EXPECT_EQ(EVP_PKEY_check(context.get()), 1);
  const auto number = [&](const char* name) {
    BIGNUM* value = nullptr;
    if (EVP_PKEY_get_bn_param(key.get(), name, &value) != 1) throw std::runtime_error(name);
    const Owned<BIGNUM, BN_free> owner(value);
    Bytes bytes(static_cast<std::size_t>(BN_num_bytes(value)));
    BN_bn2bin(value, bytes.data());
    return to_mpz(bytes);
  };
  const mpz_class p = number(OSSL_PKEY_PARAM_RSA_FACTOR1);
  const mpz_class q = number(OSSL_PKEY_PARAM_RSA_FACTOR2);
  const mpz_class d = number(OSSL_PKEY_PARAM_RSA_D);
  EXPECT_EQ(number(OSSL_PKEY_PARAM_RSA_E), kE);
  EXPECT_EQ(number(OSSL_PKEY_PARAM_RSA_N) >> (bits - 1), 1);
  for (const mpz_class& prime : {p, q}) {
    EXPECT_GE(prime * prime, power_of_two(bits - 1));  // at least sqrt(2) * 2^(bits / 2 - 1)
    EXPECT_LT(prime, power_of_two(bits / 2));
  }
  EXPECT_GT(abs(p - q), power_of_two(bits / 2 - 100));
  EXPECT_GT(d, power_of_two(bits / 2));
  EXPECT_EQ(d, gmp_exponent(p, q));  // and so below lcm(p - 1, q - 1)
  return {p, q};
}

class NewRsaKeys : public BackendTest {};
GPUCRYPT_ON_EVERY_BACKEND(NewRsaKeys);

TEST_P(NewRsaKeys, PassLibcryptosCheckAndShareNoPrime) {
  const std::size_t count = emulated() ? 1 : 5;
  std::set<mpz_class> all;
  for (const SecretBytes& pem : rsa::generate_private_pems(engine(), 642, count)) all.merge(expect_good_key(pem, 642));
  EXPECT_EQ(all.size(), 2 * count);
  EXPECT_GT(items_run(), 0);
}

TEST(NewRsaKey, AtTheUsualSizeAndWithAPassword) {
  for (const SecretBytes& pem : rsa::generate_private_pems(Engine(), 2048, 2, {.password = "sesame"})) {
    expect_good_key(pem, 2048, "sesame");
    EXPECT_TRUE(throws([&] { rsa::PrivateKey::parse(pem); }, ErrorCode::wrong_password, ""));
  }
}

TEST(NewRsaKey, Signs) {
  const Engine engine;
  const std::vector<rsa::PrivateKey> keys = rsa::generate_private_keys(engine, 1024, 3);
  std::vector<rsa::PublicKey> public_keys;
  for (const rsa::PrivateKey& key : keys) public_keys.push_back(key.public_key());
  const Batch messages = {"a", "a", "a"};
  const Results signatures = rsa::sign(engine, keys, rsa::Pss{}, messages);
  EXPECT_TRUE(rsa::verify(engine, public_keys, rsa::Pss{}, messages, signatures).all_ok());
  EXPECT_FALSE(rsa::verify(engine, public_keys[0], rsa::Pss{}, messages, signatures).ok(1));
}

TEST(NewRsaKey, BadArgumentsAreNamed) {
  for (const std::size_t bits : {0, 510, 2047, 16386}) {
    EXPECT_TRUE(throws([&] { (void)rsa::generate_private_keys(Engine(), bits, 1); }, ErrorCode::invalid_argument,
                       "from 512 to 16384, not " + std::to_string(bits)));
  }
  EXPECT_TRUE(throws([] { (void)rsa::generate_private_pems(Engine(), 512, 1, {.password = ""}); },
                     ErrorCode::invalid_argument, "the password is empty"));
  EXPECT_TRUE(rsa::generate_private_pems(Engine(), 2048, 0).empty());
}

// Random primes all but never miss a condition, so these are made to. The arithmetic needs only odd numbers.
class PairOfPrimes : public testing::Test {
 protected:
  static constexpr std::size_t kBits = 256;

  static mpz_class exponent(const mpz_class& p, const mpz_class& q) {
    const auto d = rsa::private_exponent_for(to_bytes(p), to_bytes(q), kBits);
    return d ? to_mpz(*d) : 0;
  }

  Random random_{3};
  mpz_class p_ = 3 * power_of_two(kBits - 2) + random_.odd_number(kBits - 4);
};

TEST_F(PairOfPrimes, MustBeFarEnoughApart) {
  const mpz_class limit = power_of_two(kBits - 100);
  for (const int sign : {1, -1}) {
    for (const mpz_class& distance : {mpz_class(0), mpz_class(2), limit})
      EXPECT_EQ(exponent(p_, p_ + sign * distance), 0) << sign * distance;
    const mpz_class q = p_ + sign * (limit + 2);
    EXPECT_GT(exponent(p_, q), 0);
    EXPECT_EQ(exponent(p_, q), gmp_exponent(p_, q));
  }
}

TEST_F(PairOfPrimes, MustLeaveEInvertible) {
  const mpz_class q = random_.number(kBits) / (2 * kE) * (2 * kE) + 1;
  EXPECT_EQ(exponent(p_, q), 0);
  EXPECT_EQ(exponent(q, p_), 0);
  EXPECT_GT(exponent(p_, q + 2), 0);
}

// With p - 1 = 7 g and q - 1 = 8 g, their least common multiple is only 56 g.
TEST_F(PairOfPrimes, MustGiveALargeD) {
  std::set<bool> outcomes;
  for (std::size_t twos = 1; twos < 200; twos += 3) {
    const mpz_class g = (3 * power_of_two(kBits - 5 - twos) + random_.odd_number(kBits - 6 - twos)) << twos;
    const mpz_class d = gmp_exponent(7 * g + 1, 8 * g + 1);
    const bool is_large = d > power_of_two(kBits);
    EXPECT_EQ(exponent(7 * g + 1, 8 * g + 1), is_large ? d : 0) << g;
    outcomes.insert(is_large);
  }
  EXPECT_EQ(outcomes.size(), 2);
}

}  // namespace
}  // namespace gpucrypt::test
