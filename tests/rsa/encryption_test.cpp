// The encryption schemes, held to OpenSSL in both directions.
#include <openssl/crypto.h>

#include <algorithm>
#include <set>

#include "expect.hpp"
#include "primitives/rsa/hash.hpp"
#include "speed/rsa_peers.hpp"

namespace gpucrypt::test {
namespace {

class RsaEncryption : public testing::Test {
 protected:
  // `longest` is the longest message that should fit.
  void expect_agreement(const SeededKey& seed, const rsa::EncryptionScheme& scheme, std::size_t longest) {
    speed::OpensslEncryption openssl(speed::openssl_private_key(seed.pem()), scheme);
    const rsa::PrivateKey key = seed.key();
    const std::vector<Bytes> messages = {Bytes(), Bytes(longest, 0), Bytes(longest, 1), random_.bytes(longest),
                                         random_.bytes(1 + random_.index(longest))};
    const Results ours = rsa::encrypt(engine_, key.public_key(), scheme, messages);
    std::vector<Bytes> theirs;
    for (std::size_t i = 0; i < messages.size(); ++i) {
      EXPECT_EQ(openssl.decrypt(ours.at(i)), messages[i]);
      theirs.push_back(openssl.encrypt(messages[i]));
    }
    const Results decrypted = rsa::decrypt(engine_, key, scheme, theirs);
    EXPECT_TRUE(decrypted.all_ok());
    EXPECT_EQ(all_hex(decrypted), all_hex(messages));
    EXPECT_EQ(statuses(rsa::encrypt(engine_, key.public_key(), scheme, {Bytes(longest + 1), Bytes(longest)})),
              (std::vector{Status::message_too_long, Status::ok}));
  }

  Engine engine_ = host_engine();
  Random random_{4};
};

TEST_F(RsaEncryption, OaepAgreesWithOpensslForEveryPairOfHashes) {
  const SeededKey seed(1057);
  for (const Hash hash : kHashes) {
    for (const Hash mgf1_hash : kHashes) {
      SCOPED_TRACE(testing::Message() << rsa::hash_name(hash) << " and " << rsa::hash_name(mgf1_hash));
      const Bytes label = hash == mgf1_hash ? Bytes() : random_.bytes(1 + random_.index(200));
      expect_agreement(seed, rsa::Oaep{hash, mgf1_hash, label}, seed.bytes() - 2 * rsa::info(hash).bytes - 2);
    }
  }
  expect_agreement(SeededKey(4096), rsa::Oaep{Hash::sha1}, 470);
}

TEST_F(RsaEncryption, Pkcs1AgreesWithOpenssl) {
  for (const std::size_t bits : {512, 1025, 2048, 3072}) {
    expect_agreement(SeededKey(bits), rsa::Pkcs1Encryption{}, (bits + 7) / 8 - 11);
  }
}

TEST_F(RsaEncryption, EveryLengthOfMessageComesBack) {
  const rsa::PrivateKey key = SeededKey(1024).key();
  for (const auto& [scheme, longest] :
       {std::pair<rsa::EncryptionScheme, std::size_t>{rsa::Oaep{Hash::sha1}, 86}, {rsa::Pkcs1Encryption{}, 117}}) {
    std::vector<Bytes> messages = {Bytes()};
    while (messages.size() <= longest) messages.push_back(random_.bytes(messages.size()));
    const Results ciphertexts = rsa::encrypt(engine_, key.public_key(), scheme, messages);
    EXPECT_EQ(all_hex(rsa::decrypt(engine_, key, scheme, ciphertexts)), all_hex(messages));
  }
}

TEST_F(RsaEncryption, PaddingIsFreshForEveryItem) {
  const rsa::PrivateKey key = SeededKey(512).key();
  const std::vector<std::string> messages(1200, "the same");
  for (const rsa::EncryptionScheme& scheme :
       std::vector<rsa::EncryptionScheme>{rsa::Oaep{Hash::sha1}, rsa::Pkcs1Encryption{}}) {
    const Results ciphertexts = rsa::encrypt(engine_, key.public_key(), scheme, messages);
    const auto hex = all_hex(ciphertexts);
    EXPECT_EQ(std::set(hex.begin(), hex.end()).size(), messages.size());
    EXPECT_EQ(all_hex(rsa::decrypt(engine_, key, scheme, ciphertexts)), all_hex(messages));  // so no padding byte is 0
  }
}

TEST_F(RsaEncryption, OaepHasOneFailure) {
  const SeededKey seed(1024);
  const auto ciphertext = [&](std::uint8_t first_byte, const std::string& label, const Bytes& tail) {
    Bytes block(128);
    block[0] = first_byte;
    const auto seed_part = std::span(block).subspan(1, 32);
    const auto data = std::span(block).subspan(33);
    std::ranges::copy(rsa::Digest(Hash::sha256, {label}), data.begin());
    std::ranges::copy(tail, data.last(tail.size()).begin());
    rsa::apply_mgf1(Hash::sha256, seed_part, data);
    rsa::apply_mgf1(Hash::sha256, data, seed_part);
    return seed.raise_to_e(block);
  };
  const Results results =
      rsa::decrypt(engine_, seed.key(), rsa::Oaep{},
                   {ciphertext(0, "", {1, 7}), ciphertext(1, "", {1, 7}), ciphertext(0, "x", {1, 7}),
                    ciphertext(0, "", {2, 7}), ciphertext(0, "", {2, 1, 7}), ciphertext(0, "", {}), Bytes(128)});
  EXPECT_EQ(to_hex(results.at(0)), "07");
  for (std::size_t i = 1; i < results.size(); ++i) {
    EXPECT_EQ(results.status(i), Status::decryption_failed) << i;
    EXPECT_EQ(results.message(i), "decryption failed");
    EXPECT_TRUE(results[i].empty());
  }
}

TEST_F(RsaEncryption, OaepNeedsRoomForTwoDigests) {
  const rsa::PrivateKey key = SeededKey(528).key();
  const Results ciphertext = rsa::encrypt(engine_, key.public_key(), rsa::Oaep{}, {""});
  EXPECT_TRUE(rsa::decrypt(engine_, key, rsa::Oaep{}, ciphertext).all_ok());
  EXPECT_TRUE(throws([&] { (void)rsa::decrypt(engine_, SeededKey(520).key(), rsa::Oaep{}, {}); },
                     ErrorCode::unsuitable_key, "520 bits is too short for OAEP with sha256"));
}

// Each way that the padding can be wrong, the good cases beside them, and ciphertexts that were never encrypted.
std::vector<Bytes> doubtful_pkcs1_ciphertexts(const SeededKey& seed) {
  const auto block = [&](std::uint8_t first, std::uint8_t second, std::size_t separator) {
    Bytes bytes(seed.bytes(), 0x55);
    if (separator < bytes.size()) bytes[separator] = 0;
    bytes[0] = first;
    bytes[1] = second;
    return seed.raise_to_e(bytes);
  };
  std::vector<Bytes> ciphertexts = {block(1, 2, 20), block(0, 1, 20), block(0, 0, 20), block(0, 3, 20)};
  for (const std::size_t separator : {2UL, 9UL, 10UL, seed.bytes() - 1, seed.bytes()}) {
    ciphertexts.push_back(block(0, 2, separator));
  }
  for (unsigned long i = 0; i < 12; ++i) ciphertexts.push_back(to_bytes(i, seed.bytes()));
  return ciphertexts;
}

std::string summary(const Batch& messages) {
  std::string lines;
  for (const std::string& hex : all_hex(messages)) lines += hex + "\n";
  return to_hex(rsa::Digest(Hash::sha256, {lines})).substr(0, 16);
}

// The summaries are of what OpenSSL 4.0.1 returns. A libcrypto with implicit rejection is also asked directly.
// At 74 bytes the longest message is a power of two less one, where the range of substitute lengths steps.
TEST_F(RsaEncryption, Pkcs1RejectsImplicitlyAsOpensslDoes) {
  const std::vector<std::pair<std::size_t, std::string>> expected = {
      {512, "f85e6a1c62bef66a"},  {584, "c36849b0ba2176fd"},  {592, "67264f17808baeee"}, {600, "211b2770cf7e76cd"},
      {1025, "169972dac9d6a036"}, {2048, "0f029fc926c8f38b"}, {4096, "fb5fdf8b3d58a618"}};
  for (const auto& [bits, openssl_summary] : expected) {
    const SeededKey seed(bits);
    const std::vector<Bytes> ciphertexts = doubtful_pkcs1_ciphertexts(seed);
    const Results messages = rsa::decrypt(engine_, seed.key(), rsa::Pkcs1Encryption{}, ciphertexts);
    EXPECT_TRUE(messages.all_ok());
    EXPECT_EQ(summary(messages), openssl_summary) << bits;

    if (OpenSSL_version_num() < 0x30200000) continue;
    speed::OpensslEncryption openssl(speed::openssl_private_key(seed.pem()), rsa::Pkcs1Encryption{});
    std::vector<Bytes> theirs;
    theirs.reserve(ciphertexts.size());
    for (const Bytes& ciphertext : ciphertexts) theirs.push_back(openssl.decrypt(ciphertext).value_or(Bytes()));
    EXPECT_EQ(summary(theirs), openssl_summary) << bits;
  }
}

}  // namespace
}  // namespace gpucrypt::test
