// Each sort of request gives what GMP or the batch call says it should, in batches that mix keys and schemes.
#include <algorithm>
#include <stdexcept>
#include <vector>

#include "gpucrypt/rsa.hpp"
#include "queue/fixture.hpp"
#include "support/errors.hpp"
#include "support/numbers.hpp"
#include "support/seeded_rsa.hpp"

namespace gpucrypt::test {
namespace {

class QueueRequests : public testing::Test {
 protected:
  // They all wait before any leaves, so those of one kind share a batch.
  std::vector<Result> together(const std::vector<Request>& requests) {
    Obstacle obstacle(queue_);
    std::vector<Future> futures;
    futures.reserve(requests.size());
    for (const Request& request : requests) futures.push_back(queue_.submit(request));
    const std::uint64_t before = queue_.counters().batches;
    obstacle.lift();
    std::vector<Result> results;
    results.reserve(futures.size());
    for (const Future& future : futures) results.push_back(future.get());
    batches_ = queue_.counters().batches - before;
    return results;
  }

  void expect_batches(std::uint64_t count) const {
    if (engine_.info().cpu_path == "portable") return;  // one request fills a batch
    EXPECT_EQ(batches_, count);
  }

  Engine engine_ = cpu_engine(1);
  Queue queue_{engine_};
  Random random_{1};
  SeededKey seeded_{1024};
  rsa::PrivateKey key_ = seeded_.key();
  rsa::PrivateKey other_key_ = SeededKey(1024, 1).key();

 private:
  std::uint64_t batches_ = 0;
};

bool same_bytes(ByteArgument a, ByteArgument b) { return std::ranges::equal(a, b); }

TEST_F(QueueRequests, PrivateOperationsOfAllSchemesAndKeysShareABatch) {
  const Bytes block = to_bytes(random_.below(seeded_.n), seeded_.bytes());
  const Bytes digest = random_.bytes(48);
  const rsa::Pkcs1Signature pkcs1{.hash = rsa::Hash::sha384};
  const rsa::Oaep oaep{.label = {1, 2, 3}};
  const Results sealed = rsa::encrypt(engine_, other_key_.public_key(), oaep, {"by OAEP"});
  const Results wrapped = rsa::encrypt(engine_, key_.public_key(), rsa::Pkcs1Encryption{}, {"", "by PKCS#1"});

  const std::vector<Result> results = together({
      rsa::sign_raw_request(key_, block),
      rsa::sign_request(other_key_, rsa::Pss{}, "message"),
      rsa::sign_request(key_, pkcs1, ""),
      rsa::sign_digest_request(other_key_, pkcs1, digest),
      rsa::decrypt_request(other_key_, oaep, sealed[0]),
      rsa::decrypt_request(key_, rsa::Pkcs1Encryption{}, wrapped[0]),
      rsa::decrypt_request(key_, rsa::Pkcs1Encryption{}, wrapped[1]),
      rsa::decrypt_request(key_, rsa::Raw{}, seeded_.raise_to_e(block)),
  });
  expect_batches(1);
  EXPECT_EQ(seeded_.raise_to_e(results[0].bytes()), block);
  EXPECT_TRUE(rsa::verify(engine_, other_key_.public_key(), rsa::Pss{}, {"message"}, {results[1].bytes()}).all_ok());
  EXPECT_TRUE(same_bytes(results[2].bytes(), rsa::sign(engine_, key_, pkcs1, {""}).at(0)));
  EXPECT_TRUE(same_bytes(results[3].bytes(), rsa::sign_digests(engine_, other_key_, pkcs1, {digest}).at(0)));
  EXPECT_TRUE(same_bytes(results[4].bytes(), "by OAEP"));
  EXPECT_TRUE(same_bytes(results[5].bytes(), ""));
  EXPECT_TRUE(same_bytes(results[6].bytes(), "by PKCS#1"));
  EXPECT_TRUE(same_bytes(results[7].bytes(), block));
}

TEST_F(QueueRequests, PublicOperationsShareABatch) {
  const rsa::PublicKey key = key_.public_key();
  const Bytes block = to_bytes(random_.below(seeded_.n), seeded_.bytes());
  const Bytes digest = random_.bytes(32);
  const Results of_message = rsa::sign(engine_, key_, rsa::Pss{}, {"message"});
  const Results of_digest = rsa::sign_digests(engine_, key_, rsa::Pkcs1Signature{}, {digest});

  const std::vector<Result> results = together({
      rsa::verify_request(key, rsa::Pss{}, "message", of_message[0]),
      rsa::verify_request(key, rsa::Pss{}, "massage", of_message[0]),
      rsa::verify_digest_request(key, rsa::Pkcs1Signature{}, digest, of_digest[0]),
      rsa::verify_digest_request(other_key_.public_key(), rsa::Pkcs1Signature{}, digest, of_digest[0]),
      rsa::encrypt_request(key, rsa::Raw{}, block),
      rsa::encrypt_request(key, rsa::Oaep{}, "secret"),
  });
  expect_batches(1);
  EXPECT_TRUE(results[0].bytes().empty());
  EXPECT_EQ(results[1].status(), Status::bad_signature);
  EXPECT_TRUE(results[2].ok());
  EXPECT_EQ(results[3].status(), Status::bad_signature);
  EXPECT_TRUE(same_bytes(results[4].bytes(), seeded_.raise_to_e(block)));
  EXPECT_TRUE(same_bytes(rsa::decrypt(engine_, key_, rsa::Oaep{}, {results[5].bytes()}).at(0), "secret"));
}

TEST_F(QueueRequests, ABadRequestFailsAloneAndSaysWhy) {
  const Bytes block = to_bytes(random_.below(seeded_.n), seeded_.bytes());
  const std::vector<Result> results = together({
      rsa::sign_digest_request(key_, rsa::Pss{}, "short"),
      rsa::sign_raw_request(key_, Bytes(seeded_.bytes(), 0xff)),
      rsa::sign_request(key_, rsa::Pss{.salt_length = 200}, "message"),
      rsa::decrypt_request(key_, rsa::Oaep{}, block),
      modexp::power_request(Bytes{2}, Bytes{3}, Bytes{}),
      modexp::power_request(Bytes{2}, Bytes(3000, 1), Bytes{7}),
      rsa::sign_raw_request(key_, block),
  });
  EXPECT_EQ(results[0].message(), "the digest has 5 bytes, not 32");
  EXPECT_EQ(results[1].status(), Status::out_of_range);
  EXPECT_EQ(results[2].status(), Status::unsuitable_key);
  EXPECT_EQ(results[3].status(), Status::decryption_failed);
  EXPECT_EQ(results[4].status(), Status::zero_modulus);
  EXPECT_EQ(results[5].status(), Status::number_too_large);
  EXPECT_EQ(seeded_.raise_to_e(results[6].bytes()), block);
  EXPECT_TRUE(throws([&] { return results[0].bytes(); }, ErrorCode::item_failed, "the digest has 5 bytes"));

  // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange)
  const rsa::Oaep no_such_hash{.mgf1_hash = static_cast<rsa::Hash>(99)};
  EXPECT_TRUE(
      throws([&] { return rsa::decrypt_request(key_, no_such_hash, block); }, ErrorCode::invalid_argument, "Hash"));
}

TEST_F(QueueRequests, PowersOfMixedSizesAndMethodsMatchGmp) {
  std::vector<Request> requests;
  std::vector<Bytes> expected;
  for (std::size_t i = 0; i < 24; ++i) {
    const mpz_class modulus = random_.number(i % 2 == 0 ? 250 : 1024);
    const mpz_class base = random_.number(1030);
    const mpz_class exponent = random_.number(64);
    const modexp::Options options{.method = modexp::Method(i % 3 == 0 ? "cmm-sdr" : "fixed-window")};
    requests.push_back(i < 12 ? modexp::power_request(to_bytes(base), to_bytes(exponent), to_bytes(modulus), options)
                              : modexp::power_request(to_bytes(base), to_bytes(exponent),
                                                      modexp::Modulus(to_bytes(modulus)), options));
    expected.push_back(to_bytes(gmp_power(base, exponent, modulus), to_bytes(modulus).size()));
  }
  const std::vector<Result> results = together(requests);
  expect_batches(4);
  for (std::size_t i = 0; i < results.size(); ++i) EXPECT_TRUE(same_bytes(results[i].bytes(), expected[i])) << i;
}

TEST_F(QueueRequests, OwnsItsInputItsSchemeAndItsKey) {
  Obstacle obstacle(queue_);
  Future future;
  {
    const rsa::PrivateKey key = seeded_.key();
    rsa::Oaep scheme{.label = Bytes(100, 7)};
    const Results sealed = rsa::encrypt(engine_, key.public_key(), scheme, {"secret"});
    future = queue_.submit(rsa::decrypt_request(key, scheme, sealed[0]));
    scheme.label[0] = 0;
  }
  obstacle.lift();
  EXPECT_TRUE(same_bytes(std::move(future).get().bytes(), "secret"));
}

TEST_F(QueueRequests, ABatchThatThrowsCompletesWithTheReason) {
  const modexp::Method broken("broken", [](ByteView) -> modexp::Plan { throw std::logic_error("no idea"); });
  const std::vector<Result> results =
      together({modexp::power_request(Bytes{2}, Bytes{3}, Bytes{5}, {.method = broken}), cube_request(5)});
  EXPECT_EQ(results[0].status(), Status::engine_failure);
  EXPECT_EQ(results[0].message(), "no idea");
  EXPECT_TRUE(is_cube(results[1], 5));
}

TEST_F(QueueRequests, PrivateOptionsPartBatchesAndChangeNoResult) {
  const Bytes block = to_bytes(random_.below(seeded_.n), seeded_.bytes());
  std::vector<Request> requests;
  for (const rsa::Options options : {rsa::Options{}, {.blinding = true}, {.crt = false}}) {
    requests.push_back(rsa::sign_raw_request(key_, seeded_.raise_to_e(block), options));
    requests.push_back(rsa::decrypt_request(key_, rsa::Raw{}, seeded_.raise_to_e(block), options));
  }
  for (const Result& result : together(requests)) EXPECT_TRUE(same_bytes(result.bytes(), block));
  expect_batches(3);
}

TEST_F(QueueRequests, AFailedItemOfAnEarlierCallFailsAgain) {
  const Results failed = rsa::sign_raw(engine_, key_, {"short"});
  const rsa::PublicKey key = key_.public_key();
  const std::vector<Result> results = together({
      rsa::sign_request(key_, rsa::Pss{}, failed[0]),
      rsa::verify_request(key, rsa::Pss{}, "message", failed[0]),
      rsa::encrypt_request(key, rsa::Oaep{}, failed[0]),
      rsa::decrypt_request(key_, rsa::Oaep{}, failed[0]),
      modexp::power_request(failed[0], Bytes{3}, Bytes{7}),
  });
  for (const Result& result : results) {
    EXPECT_EQ(result.status(), Status::wrong_length);
    EXPECT_TRUE(result.message().starts_with("the input is an item that had failed"));
  }
}

TEST_F(QueueRequests, RunOnTheEngineThatWasAskedFor) {
  const Engine reference({.backend = Backend::reference});
  EXPECT_TRUE(is_cube(Queue(reference).submit(cube_request(7)).get(), 7));
  EXPECT_EQ(reference.counters().reference_items, 1);

  Queue no_gpu(Engine({.backend = Backend::cuda, .devices = {999}}));
  const Result result = no_gpu.submit(cube_request(7)).get();
  EXPECT_EQ(result.status(), Status::engine_failure);
  EXPECT_NE(result.message().find("the cuda back end cannot run"), std::string::npos);
}

}  // namespace
}  // namespace gpucrypt::test
