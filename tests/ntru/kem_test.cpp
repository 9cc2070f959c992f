#include <gtest/gtest.h>
#include <openssl/evp.h>

#include <set>
#include <string>
#include <thread>
#include <vector>

#include "gpucrypt/ntru.hpp"
#include "ntru/polynomials.hpp"
#include "primitives/ntru/params.hpp"
#include "primitives/ntru/ring.hpp"
#include "support/backends.hpp"
#include "support/vectors.hpp"

namespace gpucrypt::test {
namespace {

using ntru::kAllParams;
using ntru::Params;
using ntru::PrivateKey;
using ntru::PublicKey;

Bytes rejection_secret(const PrivateKey& key, ByteView ciphertext) {
  Bytes input = copy_of(key.encoded().last(32));
  input.insert(input.end(), ciphertext.begin(), ciphertext.end());
  Bytes digest(32);
  EVP_Digest(input.data(), input.size(), digest.data(), nullptr, EVP_sha3_256(), nullptr);
  return digest;
}

class Kem : public BackendTest {
 protected:
  PrivateKey seeded_key(Params params) {
    return PrivateKey::generate_from(params, random_.bytes(ntru::info(params).key_randomness));
  }

  Random random_{44};
  Engine reference_{{.backend = Backend::reference}};
};
GPUCRYPT_ON_EVERY_BACKEND(Kem);

TEST_P(Kem, EncapsulationVectors) {
  std::vector<Vector> cases = read_vectors("ntru_kem.jsonl");
  if (cases.empty()) GTEST_SKIP() << "GPUCRYPT_VECTORS is not set";
  std::erase_if(cases, [](const Vector& vector) { return !vector.has("pk"); });
  ASSERT_GE(cases.size(), 4);
  std::vector<PublicKey> keys;
  std::vector<Bytes> randomness;
  for (const Vector& vector : cases) {
    keys.emplace_back(ntru::params_named(vector.text("params")), vector.bytes("pk"));
    randomness.push_back(vector.bytes("encaps_random"));
  }
  const ntru::Encapsulations made = ntru::encapsulate_from(engine(), keys, randomness);
  for (std::size_t i = 0; i < cases.size(); ++i) {
    EXPECT_EQ(to_hex(made.ciphertexts[i]), cases[i].text("ct")) << cases[i].text("id");
    EXPECT_EQ(to_hex(made.secrets[i]), cases[i].text("ss")) << cases[i].text("id");
  }
  EXPECT_EQ(items_run(), cases.size());
}

TEST_P(Kem, DecapsulationVectors) {
  const std::vector<Vector> cases = read_vectors("ntru_kem.jsonl");
  if (cases.empty()) GTEST_SKIP() << "GPUCRYPT_VECTORS is not set";
  std::vector<PrivateKey> keys;
  std::vector<Bytes> ciphertexts;
  for (const Vector& vector : cases) {
    keys.emplace_back(ntru::params_named(vector.text("params")), vector.bytes("sk"));
    ciphertexts.push_back(vector.bytes("ct"));
  }
  const Results secrets = ntru::decapsulate(engine(), keys, ciphertexts);
  for (std::size_t i = 0; i < cases.size(); ++i) {
    EXPECT_EQ(to_hex(secrets[i]), cases[i].text("ss")) << cases[i].text("id");
  }
  EXPECT_EQ(items_run(), cases.size());
}

TEST_P(Kem, FreshSecretsComeBack) {
  ntru::Encapsulations made;
  Results secrets;
  std::set<std::string> distinct;
  std::size_t total = 0;
  for (const Params params : kAllParams) {
    const PrivateKey key = PrivateKey::generate(params);
    for (const std::size_t count : {0, 1, 2, 3, 5, 33, 35, 57}) {
      if (count > 2 && (emulated() || GetParam() == "reference")) continue;
      ntru::encapsulate(engine(), key.public_key(), count, made);
      ntru::decapsulate(engine(), key, made.ciphertexts, secrets);
      ASSERT_EQ(secrets.size(), count);
      for (std::size_t i = 0; i < count; ++i) EXPECT_EQ(to_hex(secrets.at(i)), to_hex(made.secrets.at(i)));
      for (const ByteView secret : secrets) distinct.insert(to_hex(secret));
      total += count;
    }
  }
  EXPECT_EQ(distinct.size(), total);
}

// Constant bytes make all the sampler's keys equal, or put them at the ends of the signed range.
TEST_P(Kem, MixedKeysAndOddRandomnessAgreeWithTheReference) {
  std::vector<PrivateKey> pool;
  for (std::size_t i = 0; i < 8; ++i) pool.push_back(seeded_key(kAllParams[i % 4]));
  std::vector<PrivateKey> keys;
  std::vector<PublicKey> public_keys;
  std::vector<Bytes> randomness;
  std::vector fills = {0x00, 0xff, 0x80, 0x7f};
  fills.resize(emulated() ? 6 : 17, -1);  // 17 items of a set are the fewest that take AVX-512
  for (const int fill : fills) {
    for (const Params params : kAllParams) {
      const std::size_t length = ntru::info(params).encapsulation_randomness;
      randomness.push_back(fill < 0 ? random_.bytes(length) : Bytes(length, static_cast<std::uint8_t>(fill)));
      keys.push_back(pool[keys.size() % pool.size()]);
      public_keys.push_back(keys.back().public_key());
    }
  }
  const ntru::Encapsulations expected = ntru::encapsulate_from(reference_, public_keys, randomness);
  const ntru::Encapsulations made = ntru::encapsulate_from(engine(), public_keys, randomness);
  const Results secrets = ntru::decapsulate(engine(), keys, expected.ciphertexts);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    EXPECT_EQ(to_hex(made.ciphertexts[i]), to_hex(expected.ciphertexts[i])) << i;
    EXPECT_EQ(to_hex(made.secrets[i]), to_hex(expected.secrets[i])) << i;
    EXPECT_EQ(to_hex(secrets[i]), to_hex(expected.secrets[i])) << i;
  }
}

// Each forgery decrypts correctly and breaks one rule alone, so no check can hide behind another.
TEST_P(Kem, EachRuleOfRejectionHolds) {
  for (const Params params : kAllParams) {
    SCOPED_TRACE(ntru::info(params).name);
    const KemSet& set = ntru::kem_set(params);
    const PrivateKey key = seeded_key(params);
    const ring::Polynomial h = ring::unpack_sum_zero(key.public_key().encoded().data(), set.n, set.log_q);
    const auto encrypt = [&](int r_index, std::uint16_t r_value, int ones_and_minus_ones) {
      ring::Polynomial r(set.n);
      ring::Polynomial m(set.n);
      r[r_index] = r_value;
      for (int i = 0; i < 2 * ones_and_minus_ones; ++i) m[i] = i % 2 == 0 ? 1 : 0xffff;
      Bytes ciphertext(set.packed_bytes);
      ring::pack_mod_q(ciphertext.data(), ring::add(ring::Multiply{}(r, h), m), set.log_q);
      return ciphertext;
    };
    const int half = set.weight / 2;
    std::vector<Bytes> ciphertexts = {encrypt(7, 0xffff, half), encrypt(0, 2, half), encrypt(set.n - 2, 0xfffe, half),
                                      encrypt(100, 4, half)};
    if (set.weight != 0) ciphertexts.insert(ciphertexts.end(), {encrypt(7, 1, half - 1), encrypt(7, 1, half + 1)});
    for (int bit = (set.n - 1) * set.log_q; bit % 8 != 0; ++bit) {
      ciphertexts.push_back(ciphertexts[0]);
      ciphertexts.back().back() |= 1 << bit % 8;
    }
    if (!emulated()) ciphertexts.resize(17, Bytes(ciphertexts[1]));
    const Results secrets = ntru::decapsulate(engine(), key, ciphertexts);
    for (std::size_t i = 0; i < ciphertexts.size(); ++i) {
      EXPECT_EQ(copy_of(secrets.at(i)) == rejection_secret(key, ciphertexts[i]), i != 0) << i;
    }
  }
}

TEST_P(Kem, AnItemOfTheWrongLengthFailsAlone) {
  const PrivateKey key = seeded_key(Params::hps2048509);
  const ntru::Encapsulations made =
      ntru::encapsulate_from(engine(), key.public_key(), {Bytes(32), random_.bytes(2413)});
  EXPECT_EQ(made.ciphertexts.status(0), Status::wrong_length);
  EXPECT_EQ(made.secrets.message(0), "an ntruhps2048509 encapsulation takes 2413 random bytes, not 32");

  const Results secrets = ntru::decapsulate(engine(), key, {Bytes(1138), made.ciphertexts[1], Bytes()});
  EXPECT_EQ(secrets.status(0), Status::wrong_length);
  EXPECT_EQ(secrets.message(0),
            "an ntruhps2048509 ciphertext has 699 bytes, not 1138; that length would fit an ntruhrss701 ciphertext");
  EXPECT_EQ(to_hex(secrets.at(1)), to_hex(made.secrets.at(1)));
  EXPECT_EQ(secrets.message(2), "an ntruhps2048509 ciphertext has 699 bytes, not 0; that length fits no parameter set");
}

TEST_P(Kem, ThreadsShareAnEngineAndAKey) {
  const PrivateKey key(Params::hps2048509, seeded_key(Params::hps2048509).encoded());
  std::vector<std::jthread> threads;
  threads.reserve(3);
  for (int i = 0; i < 3; ++i) {
    threads.emplace_back([&] {
      const ntru::Encapsulations made = ntru::encapsulate(engine(), key.public_key(), emulated() ? 2 : 40);
      const Results secrets = ntru::decapsulate(engine(), key, made.ciphertexts);
      for (std::size_t j = 0; j < secrets.size(); ++j) EXPECT_EQ(to_hex(secrets.at(j)), to_hex(made.secrets[j]));
    });
  }
}

TEST(KemOnCuda, ALargeBatchGoesThroughInPieces) {
  if (const std::string problem = cuda_problem(); !problem.empty()) GTEST_SKIP() << problem;
  const Engine small({.backend = Backend::cuda, .device_memory_limit = std::size_t{64} << 10});
  const Engine cpu({.backend = Backend::cpu});
  const std::vector two = {PrivateKey::generate(Params::hps2048509), PrivateKey::generate(Params::hps2048509)};
  std::vector<PrivateKey> keys;
  std::vector<PublicKey> public_keys;
  for (std::size_t i = 0; i < 23; ++i) {
    keys.push_back(two[i % 3 % 2]);
    public_keys.push_back(keys.back().public_key());
  }
  const ntru::Encapsulations made = ntru::encapsulate(small, public_keys, keys.size());
  for (const Engine& engine : {small, cpu}) {
    const Results secrets = ntru::decapsulate(engine, keys, made.ciphertexts);
    for (std::size_t i = 0; i < keys.size(); ++i) EXPECT_EQ(to_hex(secrets.at(i)), to_hex(made.secrets[i]));
  }
}

TEST(KemInput, ABadCallThrows) {
  const Engine engine({.backend = Backend::cpu});
  const std::vector keys(2, PrivateKey::generate(Params::hps2048509));
  const std::vector public_keys(2, keys[0].public_key());
  ntru::Encapsulations made = ntru::encapsulate(engine, public_keys, 2);
  EXPECT_EQ(refusal(ErrorCode::invalid_argument, [&] { ntru::encapsulate(engine, public_keys, 3, made); }),
            "there are 2 keys for 3 items");
  EXPECT_EQ(refusal(ErrorCode::invalid_argument, [&] { ntru::decapsulate(engine, keys, {}, made.secrets); }),
            "there are 2 keys for 0 items");
  EXPECT_THROW(ntru::decapsulate(engine, keys, made.ciphertexts, made.ciphertexts), Error);
  EXPECT_THROW(ntru::encapsulate_from(engine, public_keys, made.secrets, made), Error);
}

}  // namespace
}  // namespace gpucrypt::test
