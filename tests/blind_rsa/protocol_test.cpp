// The protocol, with libcrypto as the judge of signatures and GMP of the numbers between.
#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "gpucrypt/blind_rsa.hpp"
#include "primitives/blind_rsa/blind.hpp"
#include "rsa/expect.hpp"
#include "speed/rsa_peers.hpp"

namespace gpucrypt::test {
namespace {

using blind_rsa::Blindings;
using blind_rsa::Variant;
using enum Status;
using enum Variant;

struct VariantFacts {
  Variant variant;
  std::size_t salt_bytes;
  std::size_t prefix_bytes;
};
constexpr std::array<VariantFacts, 4> kVariants = {{{sha384_pss_randomized, 48, 32},
                                                    {sha384_psszero_randomized, 0, 32},
                                                    {sha384_pss_deterministic, 48, 0},
                                                    {sha384_psszero_deterministic, 0, 0}}};

speed::OpensslSignatures openssl_pss(const SeededKey& seed, std::size_t salt_bytes) {
  return {speed::openssl_private_key(seed.pem()), rsa::Pss{.hash = Hash::sha384, .salt_length = salt_bytes}};
}

Bytes raise_to_d(const SeededKey& seed, ByteArgument block) {
  return to_bytes(gmp_power(to_mpz(block), seed.d, seed.n), seed.bytes());
}

// m = z / r^e
mpz_class encoded_message(const SeededKey& seed, const Blindings& sent, std::size_t item) {
  return to_mpz(sent.blinded_messages.at(item)) * gmp_power(to_mpz(sent.inverses.at(item)), seed.e, seed.n) % seed.n;
}

Results finalize(const Engine& engine, const rsa::PublicKeys& keys, Variant variant, const Blindings& sent,
                 const Batch& answers) {
  return blind_rsa::finalize(engine, keys, variant, sent.prepared_messages, answers, sent.inverses);
}

class BlindRsa : public BackendTest {
 protected:
  Random random_{14};
};
GPUCRYPT_ON_EVERY_BACKEND(BlindRsa);

TEST_P(BlindRsa, EveryVariantGivesSignaturesThatOpensslAccepts) {
  const SeededKey seed(1024);
  const rsa::PrivateKey key = seed.key();
  const rsa::PublicKey public_key = key.public_key();
  std::vector<Bytes> messages;
  for (std::size_t i = 0; i < (emulated() ? 2 : 19); ++i) messages.push_back(random_.bytes(17 * i));
  Blindings sent;  // reused, at other lengths
  for (const auto& [variant, salt_bytes, prefix_bytes] : kVariants) {
    const std::uint64_t items_before = items_run();
    blind_rsa::blind(engine(), public_key, variant, messages, sent);
    const Results answers = blind_rsa::sign(engine(), key, variant, sent.blinded_messages);
    const Results signatures = finalize(engine(), public_key, variant, sent, answers);
    EXPECT_TRUE(blind_rsa::verify(engine(), public_key, variant, sent.prepared_messages, signatures).all_ok());
    EXPECT_EQ(items_run() - items_before, 4 * messages.size());
    EXPECT_EQ(blind_rsa::prefix_bytes(variant), prefix_bytes);

    speed::OpensslSignatures openssl = openssl_pss(seed, salt_bytes);
    for (std::size_t i = 0; i < messages.size(); ++i) {
      const ByteView prepared = sent.prepared_messages.at(i);
      EXPECT_EQ(to_hex(prepared.subspan(prefix_bytes)), to_hex(messages[i]));
      EXPECT_TRUE(openssl.verify(prepared, signatures.at(i)));
      EXPECT_EQ(to_hex(seed.raise_to_e(answers.at(i))), to_hex(sent.blinded_messages[i]));
      EXPECT_EQ(encoded_message(seed, sent, i), to_mpz(seed.raise_to_e(signatures[i])));
    }
  }
}

// Under 8k + 1 bits the encoding is a byte shorter than n, and 778 bits are the fewest that hold a salt.
TEST_P(BlindRsa, TakesAKeyForEachItem) {
  const std::vector<SeededKey> seeds = {SeededKey(778), SeededKey(785), SeededKey(512), SeededKey(1024),
                                        SeededKey({seeded_prime(400, 0), seeded_prime(400, 1)}, 3)};
  std::vector<rsa::PrivateKey> keys;
  std::vector<rsa::PublicKey> public_keys;
  for (std::size_t i = 0; i < (emulated() ? 6 : 23); ++i) {
    keys.push_back(i < seeds.size() ? seeds[i].key() : keys[i % seeds.size()]);
    public_keys.push_back(keys.back().public_key());
  }
  const std::vector<std::string> messages(keys.size(), "a message");
  const Blindings sent = blind_rsa::blind(engine(), public_keys, sha384_pss_randomized, messages);
  const Results answers = blind_rsa::sign(engine(), keys, sha384_pss_randomized, sent.blinded_messages);
  const Results signatures = finalize(engine(), public_keys, sha384_pss_randomized, sent, answers);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (public_keys[i].bits() != 512) {
      EXPECT_TRUE(openssl_pss(seeds[i % seeds.size()], 48).verify(sent.prepared_messages[i], signatures.at(i))) << i;
      continue;
    }
    for (const Results* each :
         {&sent.blinded_messages, &sent.prepared_messages, &sent.inverses, &answers, &signatures}) {
      EXPECT_EQ(each->status(i), unsuitable_key);
      EXPECT_TRUE(each->message(i).starts_with("a key of 512 bits is too short")) << each->message(i);
    }
  }
}

// Under n = 3 * 5 * a prime, about half of all messages and blinds share a factor with n.
TEST_P(BlindRsa, ADishonestKeyFailsOnlyTheMessagesThatItWouldExpose) {
  const SeededKey seed({3, 5, seeded_prime(512, 0)});
  const Bytes n = to_bytes(seed.n);
  const Bytes e = to_bytes(seed.e);
  const auto key = rsa::PublicKey::from_numbers({.n = n, .e = e});
  std::vector<Bytes> messages;
  while (messages.size() < (emulated() ? 8 : 40)) messages.push_back(random_.bytes(8));
  const Blindings sent = blind_rsa::blind(engine(), key, sha384_psszero_deterministic, messages);

  // Without a salt, the encoding depends only on the message and the length of n.
  const SeededKey honest(key.bits());
  speed::OpensslSignatures openssl = openssl_pss(honest, 0);
  for (std::size_t i = 0; i < messages.size(); ++i) {
    const mpz_class m = to_mpz(honest.raise_to_e(openssl.sign(messages[i])));
    if (gcd(m, seed.n) == 1) {
      EXPECT_EQ(encoded_message(seed, sent, i), m);
    } else {
      EXPECT_EQ(sent.inverses.status(i), unsuitable_key);
      EXPECT_NE(sent.blinded_messages.message(i).find("shares a factor"), std::string::npos);
    }
  }
  const std::vector<Status> all = statuses(sent.prepared_messages);
  EXPECT_EQ(std::set(all.begin(), all.end()), (std::set{ok, unsuitable_key}));
}

// What follows is the host's work, and the same under every back end.
class BlindRsaOnHost : public testing::Test {
 protected:
  Engine engine_ = host_engine();
  SeededKey seed_{1025};
  rsa::PrivateKey key_ = seed_.key();
  rsa::PublicKey public_key_ = key_.public_key();
};

TEST_F(BlindRsaOnHost, ABlindWithoutAnInverseIsReplacedAndSpoilsNoOther) {
  const std::vector<mpz_class> given = {1, 0, seed_.n - 1, seed_.primes[0], 2};
  std::vector<Bytes> blinds;
  for (const mpz_class& r : given) blinds.push_back(to_bytes(r, seed_.bytes()));
  const std::vector<Bytes> empty(given.size());
  const blind_rsa::Randomness randomness{.prefixes = empty, .salts = empty, .blinds = blinds};
  Blindings sent;
  blind_rsa::blind_from(engine_, public_key_, sha384_psszero_deterministic, empty, &randomness, sent);
  const mpz_class m = to_mpz(seed_.raise_to_e(openssl_pss(seed_, 0).sign("")));
  for (std::size_t i = 0; i < given.size(); ++i) {
    EXPECT_EQ(encoded_message(seed_, sent, i), m);
    EXPECT_EQ(to_mpz(sent.inverses[i]) * given[i] % seed_.n == 1, i % 2 == 0);
  }
}

// Enough items for many pieces, on two threads. Each bound fails by chance less than once in 10^12 runs.
TEST_F(BlindRsaOnHost, PrefixesSaltsAndBlindsAreFreshAndBlindsFillTheirRange) {
  const std::vector<std::string> messages(1000, "the same");
  const Blindings sent = blind_rsa::blind(engine_, public_key_, sha384_pss_deterministic, messages);
  std::set<mpz_class> encodings;
  std::set<mpz_class> blinds;
  std::array<int, 4> quarters{};
  for (std::size_t i = 0; i < messages.size(); ++i) {
    const mpz_class m = encoded_message(seed_, sent, i);
    EXPECT_EQ(m % 256, 0xbc);
    encodings.insert(m);
    const mpz_class r = gmp_power(to_mpz(sent.inverses[i]), -1, seed_.n);
    blinds.insert(r);
    ++quarters.at(mpz_class(4 * r / seed_.n).get_ui());
  }
  EXPECT_EQ(encodings.size(), messages.size());
  EXPECT_EQ(blinds.size(), messages.size());
  for (const int count : quarters) EXPECT_NEAR(count, 250, 110);
  const std::vector<std::string> prepared =
      all_hex(blind_rsa::blind(engine_, public_key_, sha384_psszero_randomized, messages).prepared_messages);
  EXPECT_EQ(std::set(prepared.begin(), prepared.end()).size(), messages.size());
}

TEST_F(BlindRsaOnHost, TakesTheLargestKeys) {
  for (const std::size_t bits : {8192, 16384}) {
    const SeededKey seed(bits);
    const Bytes n = to_bytes(seed.n);
    const Bytes e = to_bytes(seed.e);
    const auto key = rsa::PublicKey::from_numbers({.n = n, .e = e});
    const Blindings sent = blind_rsa::blind(engine_, key, sha384_psszero_deterministic, {"one", "one"});
    const Bytes signature = openssl_pss(seed, 0).sign("one");
    std::vector<Bytes> answers;
    for (const ByteView inverse : sent.inverses) {
      answers.push_back(to_bytes(to_mpz(signature) * gmp_power(to_mpz(inverse), -1, seed.n) % seed.n, seed.bytes()));
      EXPECT_EQ(to_hex(seed.raise_to_e(answers.back())), to_hex(sent.blinded_messages[answers.size() - 1]));
    }
    EXPECT_EQ(all_hex(finalize(engine_, key, sha384_psszero_deterministic, sent, answers)),
              std::vector(2, to_hex(signature)));
  }
}

// Each byte of the encoding is damaged in turn, and so are the spare bits above it.
TEST_F(BlindRsaOnHost, VerifyingRefusesEveryDamagedEncoding) {
  for (const SeededKey& seed : {SeededKey(785), SeededKey(790)}) {
    const rsa::PublicKey key = seed.key().public_key();
    for (const auto& [variant, salt_bytes, prefix_bytes] : {kVariants[2], kVariants[3]}) {
      speed::OpensslSignatures openssl = openssl_pss(seed, salt_bytes);
      const mpz_class spare_bit = power_of_two(key.bits() - 1);
      std::string message;
      mpz_class m = seed.n;
      while (m + spare_bit >= seed.n) m = to_mpz(seed.raise_to_e(openssl.sign(message += 'a')));
      std::vector<Bytes> signatures = {raise_to_d(seed, to_bytes(m)), raise_to_d(seed, to_bytes(m + spare_bit)),
                                       openssl_pss(seed, 48 - salt_bytes).sign(message), openssl.sign("another")};
      for (std::size_t bit = 1; bit + 1 < key.bits(); bit += 8)
        signatures.push_back(raise_to_d(seed, to_bytes(m ^ power_of_two(bit))));
      std::vector expected(signatures.size(), bad_signature);
      expected[0] = ok;
      EXPECT_EQ(statuses(blind_rsa::verify(engine_, key, variant, std::vector(signatures.size(), message), signatures)),
                expected);
    }
  }
}

TEST_F(BlindRsaOnHost, BadItemsFailAloneAndSayWhy) {
  constexpr Variant kVariant = sha384_pss_randomized;
  const Blindings sent = blind_rsa::blind(engine_, public_key_, kVariant, {"zero", "one"});
  const Bytes n = to_bytes(seed_.n);
  const Results answers = blind_rsa::sign(engine_, key_, kVariant, {sent.blinded_messages[0], "short", n});
  EXPECT_EQ(statuses(answers), (std::vector{ok, wrong_length, out_of_range}));
  EXPECT_EQ(answers.message(1), "the blinded message has 5 bytes, not 129");

  const ByteView message = sent.prepared_messages[0];
  const ByteView inverse = sent.inverses[0];
  const auto finalize_one = [&](ByteArgument prepared, ByteArgument answer, ByteArgument its_inverse) {
    const Results both = blind_rsa::finalize(engine_, public_key_, kVariant, {ByteView(prepared), message},
                                             {ByteView(answer), answers[0]}, {ByteView(its_inverse), inverse});
    EXPECT_TRUE(both.ok(1));
    return std::pair(both.status(0), both.message(0));
  };
  EXPECT_EQ(finalize_one(sent.prepared_messages[1], answers[0], inverse).first, bad_signature);
  EXPECT_EQ(finalize_one(message, answers[0], sent.inverses[1]).first, bad_signature);
  EXPECT_EQ(finalize_one(message, n, inverse).first, bad_signature);
  EXPECT_EQ(finalize_one(message, answers[0], Bytes(129, 0xff)).first, bad_signature);
  EXPECT_EQ(finalize_one(message, answers[2], inverse).first, out_of_range);
  EXPECT_EQ(finalize_one(message, "", inverse).second, "the blind signature has 0 bytes, not 129");
  EXPECT_EQ(finalize_one(message, answers[0], "x").second, "the inverse has 1 byte, not 129");
  // The RFC takes both as integers, modulo n.
  EXPECT_EQ(finalize_one(message, to_bytes(to_mpz(answers[0]) + seed_.n), to_bytes(to_mpz(inverse) + seed_.n)).first,
            ok);

  const Bytes unprepared = openssl_pss(seed_, 48).sign("no prefix");
  const Results verdicts = blind_rsa::verify(engine_, public_key_, kVariant, {"no prefix", message, message, message},
                                             {unprepared, n, "short", answers[1]});
  EXPECT_EQ(statuses(verdicts), (std::vector{bad_signature, bad_signature, bad_signature, wrong_length}));
  EXPECT_EQ(verdicts.message(0), "the prepared message is shorter than its prefix");
  EXPECT_EQ(statuses(blind_rsa::blind(engine_, public_key_, kVariant, answers).inverses), statuses(answers));
  EXPECT_EQ(statuses(blind_rsa::sign(engine_, key_, kVariant, answers, {.blinding = true})), statuses(answers));
}

TEST_F(BlindRsaOnHost, BadCallsThrowAndLeaveTheirResults) {
  constexpr Variant kVariant = sha384_pss_randomized;
  constexpr ErrorCode kInvalid = ErrorCode::invalid_argument;
  Blindings sent = blind_rsa::blind(engine_, public_key_, kVariant, {"one"});
  Results answers = blind_rsa::sign(engine_, key_, kVariant, sent.blinded_messages);
  const auto blind = [&](const rsa::PublicKeys& keys, Variant variant, const Batch& messages) {
    blind_rsa::blind(engine_, keys, variant, messages, sent);
  };
  const auto finalize_into_answers = [&](const rsa::PublicKey& key, const Batch& answer, const Batch& inverses) {
    blind_rsa::finalize(engine_, key, kVariant, sent.prepared_messages, answer, inverses, answers);
  };
  EXPECT_TRUE(throws([&] { blind(std::vector(2, public_key_), kVariant, {"a"}); }, kInvalid, "2 keys for 1 items"));
  EXPECT_TRUE(throws([&] { blind(public_key_, static_cast<Variant>(9), {"a"}); }, kInvalid, "no variant"));
  EXPECT_TRUE(throws([&] { blind(public_key_, kVariant, sent.prepared_messages); }, kInvalid, "also the call's input"));
  EXPECT_TRUE(throws([&] { finalize_into_answers(public_key_, {}, {"a"}); }, kInvalid, "0 blind signatures for 1"));
  EXPECT_TRUE(throws([&] { finalize_into_answers(public_key_, {"a"}, {}); }, kInvalid, "0 inverses for 1"));
  EXPECT_TRUE(throws([&] { finalize_into_answers(public_key_, answers, {"a"}); }, kInvalid, "also the call's input"));
  EXPECT_TRUE(throws([&] { (void)blind_rsa::verify(engine_, public_key_, kVariant, {"a"}, {}); }, kInvalid,
                     "0 signatures for 1"));

  const rsa::PrivateKey small = SeededKey(777).key();
  constexpr ErrorCode kUnsuitable = ErrorCode::unsuitable_key;
  EXPECT_TRUE(throws([&] { blind(small.public_key(), kVariant, {"a"}); }, kUnsuitable, "too short"));
  EXPECT_TRUE(throws([&] { blind_rsa::sign(engine_, small, kVariant, {"a"}, answers); }, kUnsuitable, "too short"));
  EXPECT_TRUE(throws([&] { finalize_into_answers(small.public_key(), {"a"}, {"a"}); }, kUnsuitable, "too short"));
  EXPECT_EQ(statuses(finalize(engine_, public_key_, kVariant, sent, answers)), std::vector{ok});
}

TEST_F(BlindRsaOnHost, AnEmptyBatchGivesEmptyResults) {
  Blindings sent = blind_rsa::blind(engine_, public_key_, sha384_pss_randomized, {"one"});
  blind_rsa::blind(engine_, std::vector<rsa::PublicKey>(), sha384_pss_randomized, {}, sent);
  EXPECT_TRUE(sent.blinded_messages.empty() && sent.prepared_messages.empty() && sent.inverses.empty());
  EXPECT_TRUE(finalize(engine_, public_key_, sha384_pss_randomized, sent, {}).empty());
}

}  // namespace
}  // namespace gpucrypt::test
