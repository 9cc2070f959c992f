// Blind RSA's secrets steer no branch or address, and are wiped. The library marks what it draws.
#include "gpucrypt/blind_rsa.hpp"

#include <vector>

#include "base/secret.hpp"
#include "heap_watch.hpp"
#include "support/numbers.hpp"
#include "valgrind.hpp"

namespace gpucrypt::test {
namespace {

class BlindRsaSecrets : public ValgrindTest {
 protected:
  // All four calls. Every item gets the blind signature of the first, so the others must fail.
  void issue(const rsa::PrivateKey& key, blind_rsa::Variant variant, const Batch& messages) {
    const rsa::PublicKey public_key = key.public_key();
    const blind_rsa::Blindings sent = blind_rsa::blind(engine(), public_key, variant, messages);
    EXPECT_EQ(longest_secret_run(sent.blinded_messages.at(0)), 0);
    EXPECT_GT(2 * longest_secret_run(sent.inverses.at(0)), public_key.bytes());
    const Results answers = blind_rsa::sign(engine(), key, variant, {sent.blinded_messages[0]});
    declassify_bytes(answers.at(0));
    const Results signatures = blind_rsa::finalize(engine(), public_key, variant, sent.prepared_messages,
                                                   std::vector(messages.size(), answers[0]), sent.inverses);
    EXPECT_GT(2 * longest_secret_run(signatures.at(0)), public_key.bytes());
    EXPECT_EQ(signatures.status(1), Status::bad_signature);
    EXPECT_TRUE(blind_rsa::verify(engine(), public_key, variant, {sent.prepared_messages[0]}, {signatures[0]}).ok(0));
  }
};
GPUCRYPT_UNDER_VALGRIND(BlindRsaSecrets);

TEST_P(BlindRsaSecrets, SteerNothingAndAreWiped) {
  const rsa::PrivateNumbers numbers = secret_numbers(SeededKey(1024));
  const std::vector messages(7, secret("a secret of 20 bytes"));
  const auto issue_in_every_variant = [&] {
    using enum blind_rsa::Variant;
    const auto key = rsa::PrivateKey::from_numbers(numbers);
    for (const blind_rsa::Variant variant :
         {sha384_pss_randomized, sha384_psszero_randomized, sha384_pss_deterministic, sha384_psszero_deterministic})
      issue(key, variant, messages);
  };
  // Shorter runs are the padding in structs.
  EXPECT_EQ(
      count_unwiped_blocks([](ByteView block) { return longest_secret_run(block) >= 16; }, issue_in_every_variant), 0);
  EXPECT_EQ(reports(), 0);
}

// About half of these messages and blinds share a factor with n.
TEST_P(BlindRsaSecrets, SteerNothingUnderADishonestKey) {
  const Bytes n = to_bytes(15 * seeded_prime(512, 0));
  const Bytes e = {1, 0, 1};
  std::vector<ByteView> messages;
  for (Random random(14); messages.size() < 8;) messages.push_back(secret(random.bytes(8)));
  const blind_rsa::Blindings sent = blind_rsa::blind(engine(), rsa::PublicKey::from_numbers({.n = n, .e = e}),
                                                     blind_rsa::Variant::sha384_psszero_deterministic, messages);
  EXPECT_FALSE(sent.inverses.all_ok());
  EXPECT_EQ(reports(), 0);
}

// The same check, on what it must catch: ordinary verification searches the block for its salt.
class OrdinaryVerifying : public ValgrindTest {};
GPUCRYPT_UNDER_VALGRIND(OrdinaryVerifying);

TEST_P(OrdinaryVerifying, IsCaughtWithASecretSignature) {
  const rsa::PrivateKey key = SeededKey(1024).key();
  const Results signatures = rsa::sign(engine(), key, rsa::Pss{}, {secret("a message")});
  EXPECT_EQ(reports(), 0);
  EXPECT_TRUE(rsa::verify(engine(), key.public_key(), rsa::Pss{}, {"a message"}, signatures).ok(0));
  EXPECT_GT(reports(), 0);
}

}  // namespace
}  // namespace gpucrypt::test
