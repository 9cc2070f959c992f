// Keys in all their forms. tests/cli/mlkem_test.py exchanges them with an OpenSSL that knows ML-KEM.
#include <openssl/evp.h>

#include "gpucrypt/rsa_keys.hpp"
#include "mlkem/fixture.hpp"

namespace gpucrypt::test {
namespace {

Bytes operator+(Bytes first, const Bytes& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Bytes tagged(std::uint8_t tag, const Bytes& contents) {
  const auto high = static_cast<std::uint8_t>(contents.size() >> 8);
  const auto low = static_cast<std::uint8_t>(contents.size());
  return (high != 0 ? Bytes{tag, 0x82, high, low} : low >= 128 ? Bytes{tag, 0x81, low} : Bytes{tag, low}) + contents;
}

Bytes algorithm_of(Params params, const Bytes& parameters = {}) {
  const auto last = static_cast<std::uint8_t>(static_cast<int>(params) + 1);
  return tagged(0x30, tagged(6, from_hex("6086480165030404") + Bytes{last}) + parameters);
}

Bytes pkcs8(Params params, const Bytes& choice) {
  return tagged(0x30, tagged(2, {0}) + algorithm_of(params) + tagged(4, choice));
}
Bytes both(const Bytes& seed, const Bytes& expanded) { return tagged(0x30, tagged(4, seed) + tagged(4, expanded)); }

std::string base64(const Bytes& der) {
  Bytes text(2 * der.size());
  return {text.begin(), text.begin() + EVP_EncodeBlock(text.data(), der.data(), static_cast<int>(der.size()))};
}

std::string armoured(const std::string& label, const Bytes& der) {
  const std::string digits = base64(der);
  std::string text = "-----BEGIN " + label + "-----\n";
  for (std::size_t at = 0; at < digits.size(); at += 64) text += digits.substr(at, 64) + "\n";
  return text + "-----END " + label + "-----\n";
}

class MlKemKeys : public testing::TestWithParam<Params> {
 protected:
  static testing::AssertionResult refused(ByteArgument contents, const char* words, ErrorCode code = ErrorCode::bad_key,
                                          const mlkem::LoadOptions& options = {}) {
    return throws([&] { return mlkem::PrivateKey::parse(contents, options); }, code, words);
  }

  const Params params_ = GetParam();
  const Bytes seed_ = Random(9935).bytes(64);
  const mlkem::PrivateKey key_ = mlkem::generate_keys_from(plain_engine(), params_, {seed_}).at(0);
  const Bytes expanded_ = bytes_of(key_.encoded());
  const Bytes public_ = bytes_of(key_.public_key().encoded());
  const Bytes public_der_ = tagged(0x30, algorithm_of(params_) + tagged(3, Bytes{0} + public_));
};
INSTANTIATE_TEST_SUITE_P(, MlKemKeys, testing::ValuesIn(mlkem::kAllParams),
                         [](const auto& set) { return std::string(mlkem::info(set.param).name.substr(7)); });

TEST_P(MlKemKeys, LoadFromEveryForm) {
  const auto expect_key = [&](ByteArgument contents, bool has_seed) {
    const auto loaded = mlkem::PrivateKey::parse(contents);
    EXPECT_EQ(bytes_of(loaded.encoded()), expanded_);
    EXPECT_EQ(bytes_of(loaded.seed()), has_seed ? seed_ : Bytes());
    EXPECT_EQ(bytes_of(mlkem::PublicKey::parse(contents).encoded()), public_);
  };
  for (const Bytes& choice : {tagged(0x80, seed_), tagged(4, expanded_), both(seed_, expanded_)}) {
    const Bytes der = pkcs8(params_, choice);
    expect_key(der, choice[0] != 4);
    expect_key(base64(der), choice[0] != 4);
    expect_key("a remark\n" + armoured("PUBLIC KEY", public_der_) + armoured("PRIVATE KEY", der), choice[0] != 4);
  }
  expect_key(expanded_, false);
  EXPECT_EQ(bytes_of(mlkem::PrivateKey::parse(seed_, {params_}).encoded()), expanded_);
  for (const Bytes& contents : {public_, public_der_, bytes_of(armoured("PUBLIC KEY", public_der_))}) {
    EXPECT_EQ(bytes_of(mlkem::PublicKey::parse(contents).encoded()), public_);
    EXPECT_TRUE(refused(contents, "a private key is needed", ErrorCode::unsuitable_key));
  }
}

TEST_P(MlKemKeys, AreWrittenInTheSeedFormIfTheyHaveOne) {
  EXPECT_EQ(key_.public_key().pem(), armoured("PUBLIC KEY", public_der_));
  EXPECT_EQ(bytes_of(key_.pem()), bytes_of(armoured("PRIVATE KEY", pkcs8(params_, tagged(0x80, seed_)))));
  EXPECT_EQ(bytes_of(mlkem::PrivateKey(params_, expanded_).pem()),
            bytes_of(armoured("PRIVATE KEY", pkcs8(params_, tagged(4, expanded_)))));
}

TEST_P(MlKemKeys, HalvesThatDisagreeAreRefused) {
  const auto flipped = [](Bytes bytes, std::size_t at) {
    bytes[at] ^= 1;
    return bytes;
  };
  const std::size_t end = expanded_.size();
  for (const std::size_t at : {std::size_t{0}, end / 2, end - 33, end - 1})
    EXPECT_TRUE(
        refused(pkcs8(params_, both(seed_, flipped(expanded_, at))), "seed and its expanded form do not agree"));
  EXPECT_TRUE(refused(pkcs8(params_, both(flipped(seed_, 63), expanded_)), "do not agree"));
  for (std::size_t at = 0; at < public_.size() - 32; at += 61)
    EXPECT_TRUE(refused(flipped(expanded_, at), "secret and public halves do not agree")) << at;
  EXPECT_TRUE(refused(flipped(expanded_, end - 65), "does not match its hash"));
  EXPECT_TRUE(refused(flipped(expanded_, end - 33), "does not match its hash"));

  Bytes unreduced = with_coefficient(expanded_, 5, 4095, public_.size() - 32);
  EVP_Digest(&unreduced[public_.size() - 32], public_.size(), &unreduced[end - 64], nullptr, EVP_sha3_256(), nullptr);
  EXPECT_TRUE(refused(unreduced, "a coefficient of 3329 or more"));
}

TEST_P(MlKemKeys, EveryCoefficientOfAPublicKeyIsChecked) {
  for (std::size_t i = 0; i < (public_.size() - 32) / 3 * 2; ++i) {
    EXPECT_NO_THROW(mlkem::PublicKey(params_, with_coefficient(public_, i, 3328)));
    const Bytes bad = with_coefficient(public_, i, i % 3 == 0 ? 4095 : 3329);
    ASSERT_TRUE(throws([&] { return mlkem::PublicKey(params_, bad); }, ErrorCode::bad_key, "3329 or more")) << i;
  }
}

TEST_P(MlKemKeys, WhatIsWrongIsNamed) {
  const Params other = params_ == Params::mlkem512 ? Params::mlkem768 : Params::mlkem512;
  const Bytes good = pkcs8(params_, tagged(0x80, seed_));
  EXPECT_TRUE(refused(good, "the key's parameter set is", ErrorCode::unsuitable_key, {.params = other}));
  EXPECT_TRUE(refused(seed_, "its parameter set must be given", ErrorCode::invalid_argument));
  EXPECT_TRUE(refused(pkcs8(other, tagged(4, expanded_)), "that length would fit"));
  EXPECT_TRUE(refused(pkcs8(params_, tagged(4, seed_)), "bytes, not 64"));
  EXPECT_TRUE(refused(pkcs8(params_, tagged(0x80, expanded_)), "the key's seed has"));
  for (const Bytes& choice : {Bytes(), tagged(0x81, seed_), tagged(0x80, seed_) + Bytes{0}, Bytes{0x80, 64, 1},
                              tagged(0x30, tagged(4, seed_))}) {
    EXPECT_TRUE(refused(pkcs8(params_, choice), "not a seed, an expanded key or both"));
  }
  EXPECT_TRUE(refused(tagged(0x30, algorithm_of(params_, {5, 0}) + tagged(3, Bytes{0} + public_)), "has parameters"));
  EXPECT_TRUE(refused(armoured("PRIVATE KEY", good).substr(0, 90), "no END line"));
  EXPECT_TRUE(refused(armoured("EC PRIVATE KEY", good), "is EC, not ML-KEM", ErrorCode::unsuitable_key));
  EXPECT_TRUE(refused(armoured("X509 CRL", good), "PEM without a key", ErrorCode::unsuitable_key));
  EXPECT_TRUE(refused("", "empty"));
  for (std::size_t length = 1; length < good.size(); ++length)
    EXPECT_THROW(mlkem::PrivateKey::parse({good.data(), length}), Error) << length;
}

TEST_P(MlKemKeys, WhatOthersKnowIsNoSeed) {
  const Bytes pem = bytes_of(armoured("PUBLIC KEY", public_der_));
  for (Bytes start : {pem, Bytes{0xef, 0xbb, 0xbf} + pem, public_der_, pkcs8(params_, tagged(0x80, seed_)),
                      bytes_of(to_hex(seed_))}) {
    start.resize(64);
    EXPECT_TRUE(refused(start, "and not a seed", ErrorCode::bad_key, {params_}));
    EXPECT_THROW(mlkem::PublicKey::parse(start, {params_}), Error);
  }
  EXPECT_TRUE(
      throws([&] { return mlkem::PublicKey::parse(seed_, {params_}); }, ErrorCode::bad_key, "not read as a public"));
}

TEST_P(MlKemKeys, AFormIsFoundWhateverItsLengthAndNeighbours) {
  const auto public_of = [](const Bytes& contents) { return bytes_of(mlkem::PublicKey::parse(contents).encoded()); };
  const Bytes ours = bytes_of(armoured("PUBLIC KEY", public_der_));
  for (Bytes padded : {Bytes{0xef, 0xbb, 0xbf} + ours, public_der_}) {
    padded.resize(expanded_.size(), '\n');
    EXPECT_EQ(public_of(padded), public_);
  }
  const Bytes other = bytes_of(rsa::PrivateKey::parse(rsa::generate_private_pem(512)).public_key().pem());
  EXPECT_EQ(public_of(other + ours), public_);
  const Bytes locked = bytes_of(rsa::generate_private_pem(512, {.password = "x"}));
  EXPECT_EQ(public_of(locked + bytes_of(key_.pem())), public_);
  EXPECT_TRUE(refused(locked + ours, "encrypted", ErrorCode::unsuitable_key));
}

TEST_P(MlKemKeys, NearMissesAreNamed) {
  EXPECT_TRUE(refused(pkcs8(params_, seed_), "form bare-seed", ErrorCode::unsuitable_key));
  EXPECT_TRUE(refused(pkcs8(params_, expanded_), "form bare-priv", ErrorCode::unsuitable_key));
  EXPECT_TRUE(refused(pkcs8(params_, tagged(4, expanded_ + public_)), "form oqskeypair", ErrorCode::unsuitable_key));
  for (const Bytes& raw : {seed_, expanded_, public_}) {
    EXPECT_TRUE(refused(to_hex(raw), "looks like text"));
    EXPECT_TRUE(refused(base64(raw) + "\n", "looks like text"));
    EXPECT_TRUE(refused(raw + Bytes{'\r', '\n'}, "a newline after it"));
  }
}

TEST(MlKemKeyFiles, OtherKeysAndMissingFilesAreNamed) {
  const auto parse = [](const SecretBytes& pem) { return [pem] { return mlkem::PrivateKey::parse(pem); }; };
  EXPECT_TRUE(throws(parse(rsa::generate_private_pem(512)), ErrorCode::unsuitable_key, "rsaEncryption, not ML-KEM"));
  EXPECT_TRUE(throws(parse(rsa::generate_private_pem(512, {.password = "x"})), ErrorCode::unsuitable_key, "encrypted"));
  EXPECT_TRUE(throws([] { return mlkem::PublicKey::load("/no/such/key"); }, ErrorCode::io, "/no/such/key: No such"));
  EXPECT_TRUE(throws([] { return mlkem::PrivateKey::load("/dev/zero"); }, ErrorCode::bad_key, "too large"));
}

}  // namespace
}  // namespace gpucrypt::test
