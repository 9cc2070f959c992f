// The examples of RFC 9474, and Privacy Pass tokens of type 2 (RFC 9578).
#include <openssl/sha.h>

#include <map>
#include <string>

#include "primitives/blind_rsa/blind.hpp"
#include "rsa/expect.hpp"
#include "support/vectors.hpp"

namespace gpucrypt::test {
namespace {

class BlindRsaVectors : public BackendTest {};
GPUCRYPT_ON_EVERY_BACKEND(BlindRsaVectors);

TEST_P(BlindRsaVectors, Rfc9474) {
  const std::vector<Vector> vectors = read_vectors("blind_rsa.jsonl");
  if (vectors.empty()) GTEST_SKIP() << "GPUCRYPT_VECTORS is not set";
  using enum blind_rsa::Variant;
  const std::map<std::string, blind_rsa::Variant> variants = {
      {"RSABSSA-SHA384-PSS-Randomized", sha384_pss_randomized},
      {"RSABSSA-SHA384-PSSZERO-Randomized", sha384_psszero_randomized},
      {"RSABSSA-SHA384-PSS-Deterministic", sha384_pss_deterministic},
      {"RSABSSA-SHA384-PSSZERO-Deterministic", sha384_psszero_deterministic}};
  EXPECT_EQ(vectors.size(), variants.size());
  for (const Vector& vector : vectors) {
    SCOPED_TRACE(vector.text("id"));
    const blind_rsa::Variant variant = variants.at(vector.text("id"));
    std::map<std::string, Bytes> x;
    for (const char* name : {"n", "e", "d", "p", "q", "inv"}) x[name] = vector.bytes(name);
    const auto key = rsa::PrivateKey::from_numbers({x["n"], x["e"], x["d"], x["p"], x["q"]});
    const blind_rsa::Randomness randomness{
        .prefixes = {vector.bytes("msg_prefix")},
        .salts = {vector.bytes("salt")},
        .blinds = {to_bytes(gmp_power(to_mpz(x["inv"]), -1, to_mpz(x["n"])), x["n"].size())}};

    blind_rsa::Blindings sent;
    blind_rsa::blind_from(engine(), key.public_key(), variant, {vector.bytes("msg")}, &randomness, sent);
    EXPECT_EQ(to_hex(sent.prepared_messages.at(0)), vector.text("input_msg"));
    EXPECT_EQ(to_hex(sent.blinded_messages.at(0)), vector.text("blinded_msg"));
    EXPECT_EQ(to_hex(sent.inverses.at(0)), vector.text("inv"));
    if (!emulated() || variant == sha384_pss_randomized) {  // signing is the same for all
      EXPECT_EQ(to_hex(blind_rsa::sign(engine(), key, variant, sent.blinded_messages).at(0)), vector.text("blind_sig"));
    }
    const Results signatures = blind_rsa::finalize(engine(), key.public_key(), variant, sent.prepared_messages,
                                                   {vector.bytes("blind_sig")}, sent.inverses);
    EXPECT_EQ(to_hex(signatures.at(0)), vector.text("sig"));
  }
}

TEST_P(BlindRsaVectors, PrivacyPass) {
  const std::vector<Vector> vectors = read_vectors("privacy_pass.jsonl");
  if (vectors.empty()) GTEST_SKIP() << "GPUCRYPT_VECTORS is not set";
  constexpr auto kVariant = blind_rsa::Variant::sha384_pss_deterministic;
  for (const Vector& vector : vectors) {
    SCOPED_TRACE(vector.text("id"));
    const auto issuer = rsa::PrivateKey::parse(vector.bytes("skS"));
    const auto published = rsa::PublicKey::parse(vector.bytes("pkS"));
    EXPECT_EQ(to_hex(blind_rsa::privacy_pass_key(issuer.public_key())), vector.text("pkS"));
    EXPECT_EQ(to_hex(blind_rsa::privacy_pass_key(published)), vector.text("pkS"));

    const Bytes challenge = vector.bytes("token_challenge");
    Bytes challenge_digest(SHA256_DIGEST_LENGTH);
    SHA256(challenge.data(), challenge.size(), challenge_digest.data());
    const std::string id = to_hex(blind_rsa::privacy_pass_key_id(published));
    const std::string input = "0002" + vector.text("nonce") + to_hex(challenge_digest) + id;
    const blind_rsa::Randomness randomness{
        .prefixes = {""}, .salts = {vector.bytes("salt")}, .blinds = {vector.bytes("blind")}};

    blind_rsa::Blindings sent;
    blind_rsa::blind_from(engine(), published, kVariant, {from_hex(input)}, &randomness, sent);
    EXPECT_EQ("0002" + id.substr(62) + to_hex(sent.blinded_messages.at(0)), vector.text("token_request"));
    const Results answers = blind_rsa::sign(engine(), issuer, kVariant, sent.blinded_messages);
    EXPECT_EQ(to_hex(answers.at(0)), vector.text("token_response"));
    const Results signatures =
        blind_rsa::finalize(engine(), published, kVariant, sent.prepared_messages, answers, sent.inverses);
    EXPECT_EQ(input + to_hex(signatures.at(0)), vector.text("token"));
    EXPECT_TRUE(blind_rsa::verify(engine(), published, kVariant, {from_hex(input)}, signatures).ok(0));
  }
}

}  // namespace
}  // namespace gpucrypt::test
