#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <string>

#include "gpucrypt/ntru.hpp"
#include "ntru/polynomials.hpp"
#include "primitives/ntru/params.hpp"
#include "support/vectors.hpp"

namespace gpucrypt::test {
namespace {

using ntru::Params;
using ntru::PrivateKey;
using ntru::PublicKey;

TEST(NtruKeys, GenerationVectors) {
  const std::vector<Vector> vectors = read_vectors("ntru_kem.jsonl");
  if (vectors.empty()) GTEST_SKIP() << "GPUCRYPT_VECTORS is not set";
  std::size_t checked = 0;
  for (const Vector& vector : vectors) {
    if (!vector.has("pk")) continue;
    SCOPED_TRACE(vector.text("id"));
    const Params params = ntru::params_named(vector.text("params"));
    const PrivateKey key = PrivateKey::generate_from(params, vector.bytes("keygen_random"));
    EXPECT_EQ(to_hex(key.encoded()), vector.text("sk"));
    EXPECT_EQ(to_hex(key.public_key().encoded()), vector.text("pk"));
    EXPECT_EQ(to_hex(PrivateKey(params, key.encoded()).public_key().encoded()), vector.text("pk"));
    ++checked;
  }
  EXPECT_GE(checked, 4);
}

TEST(NtruKeys, ALoadedKeyFindsItsPublicHalf) {
  for (const Params params : ntru::kAllParams) {
    const PrivateKey key = PrivateKey::generate(params);
    EXPECT_EQ(to_hex(PrivateKey(params, key.encoded()).public_key().encoded()), to_hex(key.public_key().encoded()));
    EXPECT_NE(to_hex(PrivateKey::generate(params).encoded()), to_hex(key.encoded()));
  }
}

TEST(NtruKeys, AWrongLengthNamesWhatItWouldFit) {
  const auto as_public = [](Params params, std::size_t length) {
    return refusal(ErrorCode::bad_key, [&] { const PublicKey key(params, Bytes(length)); });
  };
  const auto as_private = [](Params params, std::size_t length) {
    return refusal(ErrorCode::bad_key, [&] { const PrivateKey key(params, Bytes(length)); });
  };
  EXPECT_EQ(as_public(Params::hrss701, 930),
            "an ntruhrss701 public key has 1138 bytes, not 930; that length would fit an ntruhps2048677 public key");
  EXPECT_EQ(as_public(Params::hrss701, 1450),
            "an ntruhrss701 public key has 1138 bytes, not 1450; that length would fit an ntruhrss701 private key");
  EXPECT_EQ(
      as_private(Params::hps4096821, 935),
      "an ntruhps4096821 private key has 1590 bytes, not 935; that length would fit an ntruhps2048509 private key");
  EXPECT_EQ(
      as_private(Params::hps2048677, 1230),
      "an ntruhps2048677 private key has 1234 bytes, not 1230; that length would fit an ntruhps4096821 public key");
  EXPECT_EQ(as_private(Params::hps2048509, 0),
            "an ntruhps2048509 private key has 935 bytes, not 0; that length fits no parameter set");
}

TEST(NtruKeys, ADamagedPrivateKeyIsRefused) {
  const Bytes good = copy_of(PrivateKey::generate_from(Params::hps2048509, Random(3).bytes(2445)).encoded());
  for (const std::size_t position : {0, 100, 102, 202, 204, 500, 902}) {
    Bytes damaged = good;
    damaged[position] ^= 1;
    EXPECT_EQ(refusal(ErrorCode::bad_key, [&] { const PrivateKey key(Params::hps2048509, damaged); }),
              "this is no ntruhps2048509 private key, or a damaged one: its polynomials do not agree");
  }
  for (const std::size_t one_at : {0, 700}) {  // g = 0, and then f = 0
    Bytes randomness(1432);
    randomness[one_at] = 1;
    EXPECT_THROW(PrivateKey::generate_from(Params::hrss701, randomness), Error);
  }
  EXPECT_EQ(refusal(ErrorCode::invalid_argument, [] { PrivateKey::generate_from(Params::hrss701, Bytes(32)); }),
            "an ntruhrss701 key takes 1432 random bytes, not 32");
}

TEST(NtruKeys, Files) {
  const std::string path = testing::TempDir() + "ntru-key-" + std::to_string(getpid());
  const PrivateKey key = PrivateKey::generate(Params::hrss701);
  std::ofstream(path, std::ios::binary) << std::string(key.encoded().begin(), key.encoded().end());
  EXPECT_EQ(to_hex(PrivateKey::load(Params::hrss701, path).encoded()), to_hex(key.encoded()));
  EXPECT_TRUE(refusal(ErrorCode::bad_key, [&] { PublicKey::load(Params::hrss701, path); }).starts_with(path + ": an"));
  std::ofstream(path) << to_hex(key.encoded());
  EXPECT_NE(refusal(ErrorCode::bad_key, [&] { PublicKey::load(Params::hrss701, path); }).find("looks like text"),
            std::string::npos);
  std::remove(path.c_str());
  EXPECT_NE(refusal(ErrorCode::io, [&] { PublicKey::load(Params::hrss701, path); }).find(path), std::string::npos);
}

TEST(NtruParams, Names) {
  for (const Params params : ntru::kAllParams) EXPECT_EQ(ntru::params_named(ntru::info(params).name), params);
  EXPECT_EQ(refusal(ErrorCode::invalid_argument, [] { ntru::params_named("sntrup761"); }),
            "there is no NTRU parameter set 'sntrup761'; the sets are ntruhps2048509, ntruhps2048677, ntruhps4096821, "
            "ntruhrss701");
}

}  // namespace
}  // namespace gpucrypt::test
