// A failed item of one call fails in the next, with the same status, and alone.
#include <gtest/gtest.h>

#include <algorithm>
#include <ranges>
#include <vector>

#include "base/results_writer.hpp"
#include "gpucrypt/gpucrypt.hpp"
#include "gpucrypt/study.hpp"
#include "support/numbers.hpp"
#include "support/seeded_rsa.hpp"

namespace gpucrypt::test {
namespace {

class FailedInput : public testing::Test {
 protected:
  // No call below would give this status of itself.
  static constexpr Status kEarlier = Status::abandoned;

  // Three copies of `good`, of which the second has failed.
  static Results after_failure(ByteView good) {
    Results results;
    {
      ResultsWriter writer(results, 3, [&](std::size_t /*item*/) { return good.size(); });
      for (std::size_t i = 0; i < 3; ++i) std::ranges::copy(good, writer[i].begin());
      writer.fail(1, kEarlier);
    }
    return results;
  }

  static testing::AssertionResult carried(const Results& results) {
    if (results.size() == 3 && results.ok(0) && results.status(1) == kEarlier && results[1].empty() && results.ok(2)) {
      return testing::AssertionSuccess();
    }
    testing::AssertionResult failure = testing::AssertionFailure();
    for (std::size_t i = 0; i < results.size(); ++i) failure << results.message(i) << "; ";
    return failure;
  }

  static std::vector<Bytes> thrice(ByteView bytes) { return {3, Bytes(bytes.begin(), bytes.end())}; }

  Engine engine_{{.backend = Backend::cpu, .threads = 1}};
};

TEST_F(FailedInput, StaysWithItsViewThroughListsAndAdaptors) {
  const Results results = after_failure("");
  for (const Batch& batch :
       {Batch(results), Batch(after_failure("a")), Batch{results[0], results[1]}, Batch(results | std::views::take(2)),
        Batch(std::vector(results.begin(), results.end()))}) {
    EXPECT_EQ(batch.status(0), Status::ok);
    EXPECT_EQ(batch.status(1), kEarlier);
    EXPECT_TRUE(batch[1].empty());
  }
  EXPECT_EQ(Batch{ByteView()}.status(0), Status::ok);
  EXPECT_EQ(Batch::flat(results[1], 4).status(0), kEarlier);
}

TEST_F(FailedInput, StaysWithTheCopyThatATemporaryGives) {
  const auto copy_of = [](std::size_t item) { return after_failure("")[item]; };
  for (const Batch& batch : {Batch{copy_of(0), copy_of(1)}, Batch(std::vector{copy_of(0), copy_of(1)}),
                             Batch(std::views::iota(0U, 2U) | std::views::transform(copy_of))}) {
    EXPECT_EQ(batch.status(0), Status::ok);
    EXPECT_EQ(batch.status(1), kEarlier);
  }
  SecretBytes reused = copy_of(1);
  reused.push_back(7);
  EXPECT_EQ(to_hex(reused), "07");
  reused = copy_of(0);
  EXPECT_EQ(Batch{reused}.status(0), Status::ok);
}

TEST_F(FailedInput, InEveryRequestOfAQueue) {
  const rsa::PrivateKey key = SeededKey(1024).key();
  const rsa::PublicKey half = key.public_key();
  const Results results = after_failure(Bytes(32, 1));
  const ByteView good = results[0];
  const ByteView failed = results[1];
  const rsa::Pss pss;
  Queue queue(engine_);
  for (const Request& request :
       {rsa::sign_request(key, pss, failed), rsa::sign_request(key, pss, after_failure("")[1]),
        rsa::sign_digest_request(key, pss, failed), rsa::sign_raw_request(key, failed),
        rsa::verify_request(half, pss, failed, good), rsa::verify_request(half, pss, good, failed),
        rsa::verify_digest_request(half, pss, failed, good), rsa::verify_digest_request(half, pss, good, failed),
        rsa::encrypt_request(half, rsa::Oaep{}, failed), rsa::decrypt_request(key, rsa::Oaep{}, failed),
        modexp::power_request(failed, good, good), modexp::power_request(good, failed, good),
        modexp::power_request(good, good, failed)}) {
    EXPECT_EQ(queue.submit(request).get().status(), kEarlier);
    EXPECT_EQ(queue.compute_now(request).status(), kEarlier);
  }
}

TEST_F(FailedInput, InRsaEncryption) {
  const rsa::PrivateKey key = SeededKey(1024).key();
  const Results ciphertexts = rsa::encrypt(engine_, key.public_key(), rsa::Oaep{}, after_failure("a"));
  EXPECT_TRUE(carried(ciphertexts));
  const Results messages = rsa::decrypt(engine_, key, rsa::Oaep{}, ciphertexts);
  EXPECT_TRUE(carried(messages));
  EXPECT_EQ(to_hex(messages[2]), "61");
  EXPECT_EQ(messages.message(1), "the input is an item that had failed: the request was abandoned");
}

TEST_F(FailedInput, InRsaSignatures) {
  const rsa::PrivateKey key = SeededKey(1024).key();
  const rsa::PublicKey half = key.public_key();
  const rsa::Pkcs1Signature scheme;
  const Results digests = after_failure(Bytes(32, 1));
  EXPECT_TRUE(carried(rsa::sign(engine_, key, scheme, after_failure("a"))));
  EXPECT_TRUE(carried(rsa::sign_digests(engine_, key, scheme, digests)));
  EXPECT_TRUE(carried(rsa::sign_raw(engine_, key, after_failure(Bytes(128, 1)))));
  // The signature of the empty message must not pass for that of a failed one.
  EXPECT_TRUE(
      carried(rsa::verify(engine_, half, scheme, after_failure(""), rsa::sign(engine_, key, scheme, thrice("")))));
  const Results signatures = rsa::sign_digests(engine_, key, scheme, thrice(digests[0]));
  EXPECT_TRUE(carried(rsa::verify_digests(engine_, half, scheme, digests, signatures)));
  EXPECT_TRUE(carried(rsa::verify_digests(engine_, half, scheme, thrice(digests[0]), after_failure(signatures[0]))));

  const Results signed_nothing =
      rsa::sign(engine_, key, scheme, rsa::decrypt(engine_, key, rsa::Oaep{}, {Bytes(128, 1)}));
  EXPECT_EQ(signed_nothing.status(0), Status::decryption_failed);
}

TEST_F(FailedInput, InPowers) {
  const Bytes seven = {7};
  const Results numbers = after_failure(seven);
  const std::vector<modexp::Exponent> exponents(numbers.begin(), numbers.end());
  const std::vector<modexp::Modulus> moduli(numbers.begin(), numbers.end());
  for (const modexp::Options& options : {modexp::Options{}, {modexp::Method("cmm-sdr")}}) {
    for (const Bytes& modulus : {Bytes{11}, Bytes{12}}) {
      EXPECT_TRUE(carried(modexp::power(engine_, numbers, seven, modulus, options)));
      EXPECT_TRUE(carried(modexp::power(engine_, seven, numbers, modulus, options)));
      EXPECT_TRUE(carried(modexp::power(engine_, seven, exponents, modulus, options)));
      EXPECT_EQ(modexp::power(engine_, numbers[1], seven, modulus, options).status(0), kEarlier);
      EXPECT_EQ(modexp::power(engine_, seven, numbers[1], modulus, options).status(0), kEarlier);
    }
    EXPECT_TRUE(carried(modexp::power(engine_, seven, seven, numbers, options)));
    EXPECT_TRUE(carried(modexp::power(engine_, seven, seven, moduli, options)));
    EXPECT_EQ(modexp::power(engine_, seven, seven, numbers[1], options).status(0), kEarlier);
  }
}

TEST_F(FailedInput, InNtru) {
  const auto key = ntru::PrivateKey::generate(ntru::Params::hps2048509);
  const Results randomness = after_failure(Random(1).bytes(ntru::info(key.params()).encapsulation_randomness));
  const ntru::Encapsulations sent = ntru::encapsulate_from(engine_, key.public_key(), randomness);
  EXPECT_TRUE(carried(sent.ciphertexts));
  EXPECT_TRUE(carried(sent.secrets));
  const Results received = ntru::decapsulate(engine_, key, sent.ciphertexts);
  EXPECT_TRUE(carried(received));
  EXPECT_EQ(to_hex(received[2]), to_hex(sent.secrets[2]));

  const ntru::Ring ring{.n = 4, .q = 256};
  const Results wide = after_failure(Bytes(8, 1));
  const Results ternary = after_failure(Bytes(4, 1));
  EXPECT_TRUE(carried(ntru::convolve(engine_, ring, wide, {wide[0]})));
  EXPECT_TRUE(carried(ntru::convolve(engine_, ring, thrice(wide[0]), wide)));
  EXPECT_TRUE(carried(ntru::convolve_ternary(engine_, ring, ternary, {wide[0]})));
  EXPECT_TRUE(carried(study::convolve_ternary(engine_, ring, ternary, {wide[0]}, study::Method::unified)));
}

TEST_F(FailedInput, InClassicNtru) {
  for (const auto params : {study::ClassicParams::n401, study::ClassicParams::n503}) {
    const study::ClassicPrivateKey key = study::create_keys(engine_, params, 1).front();
    const Results ternary = after_failure(Bytes(study::ring_of(params).n));
    const Results ciphertexts = study::encrypt(engine_, key.public_key, ternary);
    EXPECT_TRUE(carried(ciphertexts));
    EXPECT_TRUE(carried(study::decrypt(engine_, key, ciphertexts)));
    EXPECT_TRUE(carried(study::encrypt(engine_, key.public_key, thrice(ternary[0]), {.blinding = ternary})));
  }
}

}  // namespace
}  // namespace gpucrypt::test
