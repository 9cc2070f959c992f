// The signature schemes, held to OpenSSL in both directions.
#include <set>
#include <thread>

#include "cli/rsa_peers.hpp"
#include "expect.hpp"

namespace gpucrypt::test {
namespace {

class RsaSignatures : public testing::Test {
 protected:
  void expect_agreement(const SeededKey& seed, const rsa::SignatureScheme& scheme) {
    cli::OpensslSignatures openssl(cli::openssl_private_key(seed.pem()), scheme);
    const rsa::PrivateKey key = seed.key();
    const std::vector<Bytes> messages = {{}, random_.bytes(1 + random_.index(300))};
    const std::vector<Bytes> digests = {openssl.digest(messages[0]), openssl.digest(messages[1])};
    const std::vector<Bytes> theirs = {openssl.sign(messages[0]), openssl.sign(messages[1])};

    for (const Results& ours :
         {rsa::sign(engine_, key, scheme, messages), rsa::sign_digests(engine_, key, scheme, digests)}) {
      EXPECT_TRUE(openssl.verify(messages[0], ours.at(0)) && openssl.verify(messages[1], ours.at(1)));
    }
    EXPECT_TRUE(rsa::verify(engine_, key.public_key(), scheme, messages, theirs).all_ok());
    EXPECT_TRUE(rsa::verify_digests(engine_, key.public_key(), scheme, digests, theirs).all_ok());
    EXPECT_EQ(statuses(rsa::verify(engine_, key.public_key(), scheme, messages, {theirs[1], theirs[0]})),
              std::vector(2, Status::bad_signature));
  }

  Engine engine_ = host_engine();
  Random random_{3};
  SeededKey seed_{1024};
  rsa::PrivateKey key_ = seed_.key();
};

TEST_F(RsaSignatures, Pkcs1AgreesWithOpenssl) {
  for (const std::size_t bits : {752, 1025, 2048}) {
    const SeededKey seed(bits);
    for (const Hash hash : kHashes) expect_agreement(seed, rsa::Pkcs1Signature{hash});
  }
}

TEST_F(RsaSignatures, PssAgreesWithOpensslAtEveryBitOfTheTopByte) {
  for (std::size_t bits = 600; bits <= 609; ++bits) {
    const SeededKey seed(bits);
    for (const Hash hash : kHashes) {
      const std::size_t digest_bytes = EVP_MD_get_size(EVP_get_digestbyname(std::string(rsa::hash_name(hash)).c_str()));
      const std::size_t longest = (bits + 6) / 8 - digest_bytes - 2;
      for (const std::size_t salt_length : {std::size_t{0}, random_.index(longest), longest}) {
        SCOPED_TRACE(testing::Message() << bits << " bits, " << rsa::hash_name(hash) << ", salt " << salt_length);
        expect_agreement(seed, rsa::Pss{hash, kHashes.at(random_.index(kHashes.size())), salt_length});
      }
    }
  }
}

TEST_F(RsaSignatures, PssSaltIsAsLongAsTheDigestOrAsFits) {
  expect_agreement(SeededKey(2048), rsa::Pss{});
  const Results signature = rsa::sign(engine_, key_, rsa::Pss{.hash = Hash::sha512}, {"a"});
  const auto valid_with = [&](std::optional<std::size_t> salt_length) {
    const rsa::Pss scheme{.hash = Hash::sha512, .salt_length = salt_length};
    return rsa::verify(engine_, key_.public_key(), scheme, {"a"}, signature).ok(0);
  };
  EXPECT_TRUE(valid_with(62));
  EXPECT_TRUE(valid_with(std::nullopt));
  EXPECT_FALSE(valid_with(61));
}

TEST_F(RsaSignatures, PssNeverRepeatsASalt) {
  const std::vector<std::string> messages(1200, "the same");
  const auto signatures = all_hex(rsa::sign(engine_, SeededKey(512).key(), rsa::Pss{}, messages));
  EXPECT_EQ(std::set(signatures.begin(), signatures.end()).size(), messages.size());
}

// Every bit of the encoding counts, the unused ones at the top included.
TEST_F(RsaSignatures, NoOtherEncodingIsValid) {
  for (const std::size_t bits : {513, 517}) {
    const SeededKey seed(bits);
    const rsa::PrivateKey key = seed.key();
    for (const rsa::SignatureScheme& scheme :
         std::vector<rsa::SignatureScheme>{rsa::Pkcs1Signature{}, rsa::Pss{.salt_length = 0}}) {
      // A message whose encoding stays below n with the top bit set.
      std::string message;
      mpz_class encoding;
      do {
        message += 'a';
        encoding = to_mpz(seed.raise_to_e(rsa::sign(engine_, key, scheme, {message}).at(0)));
      } while (encoding + power_of_two(bits - 1) >= seed.n && message.size() < 200);

      std::vector<Bytes> changed;
      for (std::size_t bit = 0; bit < bits; ++bit)
        changed.push_back(to_bytes(encoding ^ power_of_two(bit), seed.bytes()));
      const Results signatures = rsa::sign_raw(engine_, key, changed);
      ASSERT_TRUE(signatures.all_ok());
      EXPECT_EQ(statuses(rsa::verify(engine_, key.public_key(), scheme, std::vector(bits, message), signatures)),
                std::vector(bits, Status::bad_signature));
    }
  }
}

TEST_F(RsaSignatures, ASignatureHasOneSpelling) {
  const SeededKey seed(513);  // where one signature in two begins with a zero, and adding n still fits
  const rsa::PrivateKey key = seed.key();
  std::string message;
  Bytes signature;
  do {
    message += 'a';
    const Results made = rsa::sign(engine_, key, rsa::Pkcs1Signature{}, {message});
    signature.assign(made.at(0).begin(), made.at(0).end());
  } while (signature.front() != 0);
  const mpz_class value = to_mpz(signature);
  const Results verdicts =
      rsa::verify(engine_, key.public_key(), rsa::Pkcs1Signature{}, std::vector(5, message),
                  {signature, to_bytes(value, 64), to_bytes(value, 66), to_bytes(value + seed.n, 65), Bytes()});
  using enum Status;
  EXPECT_EQ(statuses(verdicts), (std::vector{ok, bad_signature, bad_signature, bad_signature, bad_signature}));
  EXPECT_EQ(verdicts.message(1), "the signature has 64 bytes, not 65");
  EXPECT_EQ(verdicts.message(3), "the signature is not below the modulus");
  EXPECT_TRUE(verdicts[0].empty());
}

TEST_F(RsaSignatures, ADigestOfTheWrongLengthFailsAlone) {
  const std::vector<Bytes> digests = {Bytes(31), Bytes(32), Bytes(33)};
  const Results signatures = rsa::sign_digests(engine_, key_, rsa::Pss{}, digests);
  const std::vector expected = {Status::wrong_length, Status::ok, Status::wrong_length};
  EXPECT_EQ(statuses(signatures), expected);
  EXPECT_EQ(statuses(rsa::verify_digests(engine_, key_.public_key(), rsa::Pss{}, digests, signatures)), expected);
}

TEST_F(RsaSignatures, AKeyThatIsTooShortFailsTheCallOrItsOwnItems) {
  const std::vector keys = {SeededKey(512).key(), key_};
  for (const rsa::SignatureScheme& scheme : std::vector<rsa::SignatureScheme>{
           rsa::Pkcs1Signature{Hash::sha384}, rsa::Pss{Hash::sha512}, rsa::Pss{.salt_length = 31}}) {
    EXPECT_TRUE(throws([&] { (void)rsa::sign(engine_, keys[0], scheme, {}); }, ErrorCode::unsuitable_key,
                       "512 bits is too short"));
    EXPECT_EQ(statuses(rsa::sign(engine_, keys, scheme, {"a", "b"})),
              (std::vector{Status::unsuitable_key, Status::ok}));
  }
}

TEST_F(RsaSignatures, RefusesCallsThatMakeNoSense) {
  const auto invalid = ErrorCode::invalid_argument;
  Results results = rsa::sign(engine_, key_, rsa::Pss{}, {"a"});
  EXPECT_TRUE(
      throws([&] { (void)rsa::sign(engine_, std::vector(2, key_), rsa::Pss{}, {"a"}); }, invalid, "2 keys for 1"));
  EXPECT_TRUE(throws([&] { (void)rsa::verify(engine_, key_.public_key(), rsa::Pss{}, {"a", "b"}, results); }, invalid,
                     "1 signatures for 2"));
  EXPECT_TRUE(throws([&] { rsa::verify(engine_, key_.public_key(), rsa::Pss{}, {"a"}, results, results); }, invalid,
                     "also the call's input"));
  EXPECT_TRUE(throws([] { rsa::hash_named("md5"); }, invalid, "unknown hash 'md5'"));
  EXPECT_EQ(rsa::hash_named("SHA-512/256"), Hash::sha512_256);
}

TEST_F(RsaSignatures, ThreadsShareAnEngineAndAKey) {
  const std::vector<std::string> messages(30, "a");
  std::vector<Results> signatures(4);
  {
    std::vector<std::jthread> threads;
    threads.reserve(signatures.size());
    for (Results& own : signatures) threads.emplace_back([&] { rsa::sign(engine_, key_, rsa::Pss{}, messages, own); });
  }
  for (const Results& own : signatures) {
    EXPECT_TRUE(rsa::verify(engine_, key_.public_key(), rsa::Pss{}, messages, own).all_ok());
  }
}

// Cheap items, of which few are good, reach past the first slice of 2^18.
TEST_F(RsaSignatures, ItemsKeepTheirPlacesInAVeryLongBatch) {
  const SeededKey seed(512);
  const std::size_t count = (std::size_t{1} << 18) + 3;
  const std::vector<std::size_t> good = {0, count - 4, count - 3, count - 1};
  Bytes blocks(count * 64, 0xff);
  for (const std::size_t item : good) std::ranges::copy(seed.raise_to_e(to_bytes(item)), &blocks[item * 64]);
  const Results results = rsa::sign_raw(engine_, seed.key(), Batch::flat(blocks, 64));
  for (const std::size_t item : good) EXPECT_EQ(to_mpz(results.at(item)), item);
  EXPECT_EQ(results.status(count - 2), Status::out_of_range);
}

}  // namespace
}  // namespace gpucrypt::test
