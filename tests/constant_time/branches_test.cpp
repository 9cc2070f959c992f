// No branch or address depends on a secret: valgrind would report it as depending on an undefined value.
#include <vector>

#include "gpucrypt/modexp.hpp"
#include "gpucrypt/rsa.hpp"
#include "support/numbers.hpp"
#include "valgrind.hpp"

namespace gpucrypt::test {
namespace {

// One item takes the scalar code on every path. This many fill SIMD lanes, and leave some over.
constexpr std::size_t kItems = 7;

class ConstantTime : public ValgrindTest {
 protected:
  void TearDown() override {
    if (!IsSkipped()) {
      EXPECT_EQ(reports(), 0);
    }
  }

  void expect_raw_powers(const SeededKey& seed, const rsa::PrivateKeys& keys, std::size_t count,
                         const rsa::Options& options = {}) {
    const Bytes block = to_bytes(random_.below(seed.n), seed.bytes());
    const std::vector powers(count, secret(seed.raise_to_e(block)));
    EXPECT_EQ(reveal(rsa::sign_raw(engine(), keys, powers, options), count - 1), block);
  }

  Random random_{6};
};
GPUCRYPT_UNDER_VALGRIND(ConstantTime);

TEST_P(ConstantTime, PowersWithAllThreeNumbersSecret) {
  for (const std::size_t bits : {64, 521, 1024, 2048, 4096}) {
    const mpz_class base = random_.number(bits + 70);
    const mpz_class exponent = random_.number(bits <= 521 ? bits : 40);
    const mpz_class modulus = random_.odd_number(bits);
    const std::size_t width = bits / 8 + 2;
    const Bytes expected = to_bytes(gmp_power(base, exponent, modulus), width);
    const std::vector bases(kItems, secret(to_bytes(base)));
    const std::vector exponents(kItems, secret(to_bytes(exponent)));
    const std::vector moduli(kItems, secret(to_bytes(modulus, width)));
    EXPECT_EQ(reveal(modexp::power(engine(), bases, exponents, moduli), 0), expected);
    EXPECT_EQ(reveal(modexp::power(engine(), bases, modexp::Exponent(exponents[0]), modexp::Modulus(moduli[0])), 0),
              expected);
    EXPECT_EQ(reveal(modexp::power(engine(), bases[0], exponents[0], moduli[0]), 0), expected);
  }
}

TEST_P(ConstantTime, PrivatePowers) {
  for (const SeededKey& seed :
       {SeededKey(513), SeededKey(2048), SeededKey({seeded_prime(136, 0), seeded_prime(400, 0)})}) {
    const auto key = rsa::PrivateKey::from_numbers(secret_numbers(seed));
    expect_raw_powers(seed, key, 1);
    expect_raw_powers(seed, key, seed.bytes() < 256 ? kItems : 4);
  }
}

TEST_P(ConstantTime, AKeyForEachItemWithNumbersToDerive) {
  const SeededKey seed(1024);
  rsa::PrivateNumbers numbers = secret_numbers(seed);
  numbers.dp = numbers.dq = numbers.qi = {};
  std::vector<rsa::PrivateKey> keys;
  while (keys.size() < kItems) keys.push_back(rsa::PrivateKey::from_numbers(numbers));
  expect_raw_powers(seed, keys, kItems);
}

TEST_P(ConstantTime, WithoutTheCrt) {
  const SeededKey seed({seeded_prime(176, 0), seeded_prime(176, 1), seeded_prime(176, 2)});
  const rsa::PrivateNumbers numbers = secret_numbers(seed);
  expect_raw_powers(seed, rsa::PrivateKey::from_numbers(numbers), kItems, {.crt = false});
  expect_raw_powers(seed, rsa::PrivateKey::from_numbers({.n = numbers.n, .e = numbers.e, .d = numbers.d}), 1);
}

// The first item draws a pair, and the second squares it.
TEST_P(ConstantTime, Blinding) {
  const SeededKey seed(513);
  const auto key = rsa::PrivateKey::from_numbers(secret_numbers(seed));
  for (const bool crt : {true, false}) expect_raw_powers(seed, key, 2, {.crt = crt, .blinding = true});
}

TEST_P(ConstantTime, SigningSecretMessages) {
  const auto key = rsa::PrivateKey::from_numbers(secret_numbers(SeededKey(768)));
  for (const rsa::SignatureScheme& scheme :
       std::vector<rsa::SignatureScheme>{rsa::Pkcs1Signature{}, rsa::Pss{rsa::Hash::sha512, rsa::Hash::sha1}}) {
    const Bytes signature = reveal(rsa::sign(engine(), key, scheme, {secret("a message")}), 0);
    EXPECT_TRUE(rsa::verify(engine(), key.public_key(), scheme, {"a message"}, {signature}).ok(0));
  }
}

TEST_P(ConstantTime, PssInLanes) {
  const auto key = rsa::PrivateKey::from_numbers(secret_numbers(SeededKey(600)));
  const Bytes signature = reveal(rsa::sign(engine(), key, rsa::Pss{}, std::vector(kItems, secret("a message"))), 0);
  EXPECT_TRUE(rsa::verify(engine(), key.public_key(), rsa::Pss{}, {"a message"}, {signature}).ok(0));
}

TEST_P(ConstantTime, PaddingAndUnpadding) {
  const SeededKey seed(768);
  const auto key = rsa::PrivateKey::from_numbers(secret_numbers(seed));
  const Bytes message = random_.bytes(20);
  const Bytes never_encrypted = to_bytes(random_.below(seed.n), seed.bytes());
  for (const rsa::EncryptionScheme& scheme : std::vector<rsa::EncryptionScheme>{rsa::Oaep{}, rsa::Pkcs1Encryption{}}) {
    const Bytes ciphertext =
        reveal(rsa::encrypt(engine(), key.public_key(), scheme, std::vector(kItems, secret(message))), 0);
    const Results messages = rsa::decrypt(engine(), key, scheme, {ciphertext, never_encrypted});
    EXPECT_EQ(reveal(messages, 0), message);
    EXPECT_EQ(messages.ok(1), std::holds_alternative<rsa::Pkcs1Encryption>(scheme));
  }
}

// The same check, on what it must catch.
class VariableTime : public ValgrindTest {};
GPUCRYPT_UNDER_VALGRIND(VariableTime);

TEST_P(VariableTime, SquareAndMultiplyIsCaught) {
  const Bytes number = to_bytes(Random(7).odd_number(128));
  (void)modexp::power(engine(), number, secret(number), number, {.method = modexp::Method("binary-rtl")});
  EXPECT_GT(reports(), 0);
}

}  // namespace
}  // namespace gpucrypt::test
