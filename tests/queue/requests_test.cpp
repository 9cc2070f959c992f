// Each sort of request gives what GMP says it should, alone and in mixed batches.
#include <gtest/gtest.h>

#include <vector>

#include "gpucrypt/queue.hpp"
#include "gpucrypt/rsa.hpp"
#include "support/numbers.hpp"
#include "support/seeded_rsa.hpp"

namespace gpucrypt::test {
namespace {

TEST(QueueRequests, RawSignaturesMatchGmp) {
  const SeededKey seeded(1024);
  const rsa::PrivateKey key = seeded.key();
  Queue queue(Engine({.backend = Backend::cpu}));
  Random random(1);
  Mailbox mailbox;
  int called = 0;
  std::vector<Bytes> blocks;
  std::vector<Future> futures;
  for (int i = 0; i < 100; ++i) {
    const Bytes& block = blocks.emplace_back(to_bytes(random.below(seeded.n), seeded.bytes()));
    futures.push_back(queue.submit(rsa::sign_raw_request(key, block)));
    queue.submit(rsa::sign_request(key, rsa::Pss{}, block), mailbox,
                 [&](const Result& r) { called += r.ok() ? 1 : 0; });
  }
  for (std::size_t i = 0; i < blocks.size(); ++i) EXPECT_EQ(seeded.raise_to_e(futures[i].get().bytes()), blocks[i]);
  EXPECT_EQ(to_mpz(queue.submit(modexp::power_request(Bytes{3}, Bytes{4}, Bytes{77})).get().bytes()), 4);
  queue.close();
  EXPECT_EQ(mailbox.deliver(), 100);
  EXPECT_EQ(called, 100);
}

}  // namespace
}  // namespace gpucrypt::test
