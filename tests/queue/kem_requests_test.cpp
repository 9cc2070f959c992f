#include <gtest/gtest.h>

#include <set>
#include <vector>

#include "gpucrypt/gpucrypt.hpp"
#include "support/backends.hpp"
#include "support/errors.hpp"
#include "support/numbers.hpp"

namespace gpucrypt::test {
namespace {

class KemRequests : public BackendTest {};
GPUCRYPT_ON_EVERY_BACKEND(KemRequests);

TEST_P(KemRequests, AgreeWithTheBatchCallsOfThePlainVersion) {
  const std::vector keys = {ntru::PrivateKey::generate(ntru::Params::hps2048509),
                            ntru::PrivateKey::generate(ntru::Params::hrss701),
                            ntru::PrivateKey::generate(ntru::Params::hps2048509)};
  Queue queue(engine());
  std::vector<Future> sent;
  while (sent.size() < 12) sent.push_back(queue.submit(ntru::encapsulate_request(keys[sent.size() % 3].public_key())));
  std::vector<Future> received;
  for (const Future& one : sent)
    received.push_back(queue.submit(ntru::decapsulate_request(keys[received.size() % 3], one.get().bytes())));

  std::set<SecretBytes> secrets;
  for (std::size_t i = 0; i < sent.size(); ++i) {
    const Results plain =
        ntru::decapsulate(Engine({.backend = Backend::reference}), keys[i % 3], {sent[i].get().bytes()});
    const SecretBytes secret(plain.at(0).begin(), plain.at(0).end());
    EXPECT_EQ(sent[i].get().secret(), secret);
    EXPECT_EQ(received[i].get().secret(), secret);
    EXPECT_TRUE(std::ranges::equal(received[i].get().bytes(), secret));
    secrets.insert(secret);
  }
  EXPECT_EQ(secrets.size(), sent.size());
  EXPECT_EQ(items_run(), 2 * sent.size());

  const Result cut = queue.submit(ntru::decapsulate_request(keys[0], Bytes(5))).get();
  EXPECT_EQ(cut.status(), Status::wrong_length);
  EXPECT_TRUE(throws([&] { return cut.secret(); }, ErrorCode::item_failed, "5"));
  const Result power = queue.submit(modexp::power_request(Bytes{2}, Bytes{3}, Bytes{5})).get();
  EXPECT_TRUE(throws([&] { return power.secret(); }, ErrorCode::invalid_argument, "KEM"));
}

}  // namespace
}  // namespace gpucrypt::test
