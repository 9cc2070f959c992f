// Keys from their numbers, and numbers that do not agree.
#include "expect.hpp"
#include "primitives/rsa/key_state.hpp"
#include "speed/rsa_peers.hpp"

namespace gpucrypt::test {
namespace {

TEST(RsaKeyNumbers, AnySubsetThatAJwkMayHaveGivesTheSameKey) {
  const SeededKey seed(1025);
  const Bytes expected =
      speed::OpensslSignatures(speed::openssl_private_key(seed.pem()), rsa::Pkcs1Signature{}).sign("a");
  for (const std::size_t width : {1, 140}) {  // without and with leading zeros
    const Bytes n = to_bytes(seed.n, width);
    const Bytes e = to_bytes(seed.e, width);
    const Bytes d = to_bytes(seed.d, width);
    const Bytes p = to_bytes(seed.primes[0], width);
    const Bytes q = to_bytes(seed.primes[1], width);
    const Bytes dp = to_bytes(seed.dp, width);
    const Bytes dq = to_bytes(seed.dq, width);
    const Bytes qi = to_bytes(seed.qi, width);
    for (const rsa::PrivateNumbers& numbers : std::vector<rsa::PrivateNumbers>{
             {n, e, d}, {n, e, d, p, q}, {n, e, d, q, p}, {n, e, d, p, q, {}, {}, qi}, {n, e, d, p, q, dp, dq, qi}}) {
      const rsa::PrivateKey key = rsa::PrivateKey::from_numbers(numbers);
      EXPECT_EQ(to_hex(rsa::sign(host_engine(), key, rsa::Pkcs1Signature{}, {"a"}).at(0)), to_hex(expected));
      const rsa::PublicKey half = key.public_key();
      EXPECT_EQ(half.bits(), 1025);
      EXPECT_EQ(half.bytes(), 129);
      EXPECT_EQ(all_hex({half.numbers().n, half.numbers().e}), all_hex({to_bytes(seed.n), to_bytes(seed.e)}));
    }
  }
}

TEST(RsaKeyNumbers, EachDisagreementIsNamed) {
  const std::vector<std::pair<std::string, void (*)(SeededKey&)>> changes = {
      {"n is even", [](SeededKey& k) { k.n += 1; }},
      {"n is not the product", [](SeededKey& k) { k.n += 2; }},
      {"n is not the product", [](SeededKey& k) { k.primes[1] += 1; }},
      {"n is not the product", [](SeededKey& k) { k.primes[0] += k.n * k.n * 2; }},
      {"one prime is missing", [](SeededKey& k) { k.primes[1] = 0; }},
      {"one prime is 1", [](SeededKey& k) { k.primes = {k.n, 1}; }},
      {"n or e is missing", [](SeededKey& k) { k.e = 0; }},
      {"e is even or 1", [](SeededKey& k) { k.e = k.d = k.dp = k.dq = 1; }},
      {"e is even or 1", [](SeededKey& k) { k.e = 65538; }},
      {"e is not below n", [](SeededKey& k) { k.e = k.n; }},
      {"d does not undo e", [](SeededKey& k) { k.e += 2; }},
      {"d does not undo e", [](SeededKey& k) { k.d += k.primes[0] - 1; }},
      {"d does not undo e", [](SeededKey& k) { k.d += k.primes[1] - 1; }},
      {"d does not undo e", [](SeededKey& k) { k.primes = {0, 0}, k.d += 2; }},
      {"d is missing", [](SeededKey& k) { k.d = 0; }},
      {"d is longer than n", [](SeededKey& k) { k.d += (k.primes[0] - 1) * (k.primes[1] - 1) * 256; }},
      {"common factor",
       [](SeededKey& k) { k.primes[1] = k.primes[0], k.n = k.primes[0] * k.primes[0], k.dq = k.qi = 0; }},
  };
  const SeededKey good(1024);
  for (const auto& [words, change] : changes) {
    SeededKey seed = good;
    change(seed);
    EXPECT_TRUE(throws([&] { (void)seed.key(); }, ErrorCode::bad_key, words)) << words;
  }
}

TEST(RsaKeyNumbers, StaleCrtValuesAreReplaced) {
  const SeededKey good(1024);
  const Bytes expected =
      speed::OpensslSignatures(speed::openssl_private_key(good.pem()), rsa::Pkcs1Signature{}).sign("a");
  const std::vector<void (*)(SeededKey&)> changes = {
      [](SeededKey& k) { k.dp += 2; },
      [](SeededKey& k) { k.dq += 2; },
      [](SeededKey& k) { k.qi += 1; },
      [](SeededKey& k) { k.dp = k.dq = k.qi = k.n * k.n; },
      [](SeededKey& k) { std::swap(k.primes[0], k.primes[1]); },
      [](SeededKey& k) { mpz_invert(k.qi.get_mpz_t(), k.primes[0].get_mpz_t(), k.primes[1].get_mpz_t()); },
  };
  for (const auto change : changes) {
    SeededKey seed = good;
    change(seed);
    const rsa::PrivateKey key = seed.key();
    EXPECT_NE(rsa::detail::Access::secrets(key).crt, nullptr);
    EXPECT_EQ(to_hex(rsa::sign(host_engine(), key, rsa::Pkcs1Signature{}, {"a"}).at(0)), to_hex(expected));
  }
}

TEST(RsaKeyNumbers, AThirdPrimeIsCheckedToo) {
  SeededKey seed({seeded_prime(200, 0), seeded_prime(200, 1), seeded_prime(200, 2)});
  seed.d += (seed.primes[0] - 1) * (seed.primes[1] - 1);
  EXPECT_TRUE(throws([&] { (void)seed.key(); }, ErrorCode::bad_key, "d does not undo e"));
}

TEST(RsaKeyNumbers, SizesRunFrom512To16384Bits) {
  const auto load = [](std::size_t bits) {
    return rsa::PublicKey::from_numbers({.n = to_bytes(power_of_two(bits) - 1), .e = to_bytes(3)}).bits();
  };
  EXPECT_EQ(load(512), 512);
  EXPECT_EQ(load(16384), 16384);
  EXPECT_TRUE(throws([&] { load(511); }, ErrorCode::unsuitable_key, "511 bits"));
  EXPECT_TRUE(throws([&] { load(16385); }, ErrorCode::unsuitable_key, "16385 bits"));
}

TEST(RsaKeyNumbers, AGeneratedKeyIsSoundByOpenssl) {
  const SecretBytes pem = rsa::generate_private_pem(770);
  const speed::OpensslKey theirs = speed::openssl_private_key(pem);
  EXPECT_EQ(EVP_PKEY_check(speed::OpensslContext(EVP_PKEY_CTX_new(theirs.get(), nullptr), EVP_PKEY_CTX_free).get()), 1);
  EXPECT_TRUE(std::string(pem.begin(), pem.end()).starts_with("-----BEGIN PRIVATE KEY-----\n"));
  EXPECT_EQ(rsa::PrivateKey::parse(pem).public_key().bits(), 770);

  const SecretBytes encrypted = rsa::generate_private_pem(512, {.password = "secret"});
  EXPECT_EQ(rsa::PrivateKey::parse(encrypted, {.password = "secret"}).public_key().bits(), 512);
  EXPECT_TRUE(throws([&] { rsa::PrivateKey::parse(encrypted); }, ErrorCode::wrong_password, "needs a password"));
  for (const std::size_t bits : {510, 2049, 16386}) {
    EXPECT_TRUE(
        throws([&] { (void)rsa::generate_private_pem(bits); }, ErrorCode::invalid_argument, "even number of bits"));
  }
}

}  // namespace
}  // namespace gpucrypt::test
