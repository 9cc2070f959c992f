// The public conformance vectors, in batches with a key for each item.
#include "support/vectors.hpp"

#include <map>
#include <set>

#include "expect.hpp"
#include "primitives/rsa/signature_padding.hpp"

namespace gpucrypt::test {
namespace {

using Group = std::vector<Vector>;

class RsaVectors : public BackendTest {
 protected:
  // The cases, grouped by the fields that a call shares. On an emulator, the first case of each scheme and size.
  [[nodiscard]] std::map<std::string, Group> groups(const std::string& file,
                                                    const std::vector<std::string>& shared) const {
    std::map<std::string, Group> by_fields;
    std::set<std::pair<std::size_t, std::string>> sampled;
    const bool sample = emulated();
    for (const Vector& vector : read_vectors(file)) {
      const std::size_t bits = mpz_sizeinbase(to_mpz(vector.bytes("n")).get_mpz_t(), 2);
      if (sample && !sampled.emplace(bits, vector.text("scheme")).second) continue;
      std::string fields;
      for (const std::string& name : shared) fields += vector.text(name) + " ";
      by_fields[fields].push_back(vector);
    }
    return by_fields;
  }
};
GPUCRYPT_ON_EVERY_BACKEND(RsaVectors);

std::vector<Bytes> column(const Group& group, const std::string& name) {
  std::vector<Bytes> values;
  for (const Vector& vector : group) values.push_back(vector.bytes(name));
  return values;
}

std::vector<rsa::PrivateKey> private_keys(const Group& group) {
  std::vector<rsa::PrivateKey> keys;
  for (const Vector& v : group) {
    keys.push_back(rsa::PrivateKey::from_numbers(
        {.n = v.bytes("n"), .e = v.bytes("e"), .d = v.bytes("d"), .p = v.bytes("p"), .q = v.bytes("q")}));
  }
  return keys;
}

void expect_results(const Results& results, const Group& group, const std::string& name) {
  ASSERT_EQ(results.size(), group.size());
  for (std::size_t i = 0; i < group.size(); ++i) {
    EXPECT_TRUE(results.ok(i)) << group[i].text("id") << ": " << results.message(i);
    EXPECT_EQ(to_hex(results[i]), group[i].text(name)) << group[i].text("id");
  }
}

// The API takes no salt from outside, so these go through the library's encoder and raw signing.
std::vector<Bytes> pss_blocks(const Group& group, const std::vector<rsa::PrivateKey>& keys, Hash hash) {
  std::vector<Bytes> blocks;
  for (std::size_t i = 0; i < group.size(); ++i) {
    const rsa::PssPadding padding({.hash = hash}, keys[i].public_key().bits());
    const Bytes salt = group[i].bytes("salt");
    Bytes& block = blocks.emplace_back(keys[i].public_key().bytes());
    std::ranges::copy(salt, padding.salt_place(block, salt.size()).begin());
    padding.encode(block, rsa::Digest(hash, {group[i].bytes("message")}), salt.size());
  }
  return blocks;
}

TEST_P(RsaVectors, Sign) {
  const auto all = groups("rsa_sign.jsonl", {"scheme", "hash"});
  if (all.empty()) GTEST_SKIP() << "GPUCRYPT_VECTORS is not set";
  for (const auto& [fields, group] : all) {
    const Hash hash = rsa::hash_named(group[0].text("hash"));
    const auto keys = private_keys(group);
    expect_results(group[0].text("scheme") == "pss"
                       ? rsa::sign_raw(engine(), keys, pss_blocks(group, keys, hash))
                       : rsa::sign(engine(), keys, rsa::Pkcs1Signature{hash}, column(group, "message")),
                   group, "signature");
  }
}

TEST_P(RsaVectors, Verify) {
  const auto all = groups("rsa_verify.jsonl", {"scheme", "hash", "salt_length"});
  if (all.empty()) GTEST_SKIP() << "GPUCRYPT_VECTORS is not set";
  for (const auto& [fields, group] : all) {
    const Hash hash = rsa::hash_named(group[0].text("hash"));
    rsa::SignatureScheme scheme = rsa::Pkcs1Signature{hash};
    if (group[0].text("scheme") == "pss") {
      scheme = rsa::Pss{.hash = hash, .salt_length = std::stoul(group[0].text("salt_length"))};
    }
    std::vector<rsa::PublicKey> keys;
    for (const Vector& v : group) keys.push_back(rsa::PublicKey::from_numbers({.n = v.bytes("n"), .e = v.bytes("e")}));
    const Results verdicts = rsa::verify(engine(), keys, scheme, column(group, "message"), column(group, "signature"));
    for (std::size_t i = 0; i < group.size(); ++i) {
      EXPECT_EQ(verdicts.status(i), group[i].text("valid") == "true" ? Status::ok : Status::bad_signature)
          << group[i].text("id");
    }
  }
}

TEST_P(RsaVectors, Decrypt) {
  const auto all = groups("rsa_decrypt.jsonl", {"scheme", "hash", "mgf1_hash", "label"});
  if (all.empty()) GTEST_SKIP() << "GPUCRYPT_VECTORS is not set";
  for (const auto& [fields, group] : all) {
    const Vector& first = group[0];
    rsa::EncryptionScheme scheme = rsa::Raw{};
    if (first.text("scheme") == "pkcs1") scheme = rsa::Pkcs1Encryption{};
    if (first.text("scheme") == "oaep") {
      scheme = rsa::Oaep{rsa::hash_named(first.text("hash")), rsa::hash_named(first.text("mgf1_hash")),
                         first.bytes("label")};
    }
    expect_results(rsa::decrypt(engine(), private_keys(group), scheme, column(group, "ciphertext")), group, "message");
  }
}

}  // namespace
}  // namespace gpucrypt::test
