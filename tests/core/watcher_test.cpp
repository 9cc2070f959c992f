#include "base/watcher.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <thread>
#include <utility>
#include <vector>

#include "base/thread_pool.hpp"
#include "gpucrypt/modexp.hpp"
#include "gpucrypt/primes.hpp"
#include "support/backends.hpp"
#include "support/numbers.hpp"

namespace gpucrypt::test {
namespace {

struct GivenUp : std::exception {};

class Impatient final : public Watcher {
 public:
  explicit Impatient(std::size_t polls) : polls_left_(polls) {}
  void poll() override {
    EXPECT_EQ(std::this_thread::get_id(), owner_);
    if (polls_left_-- == 0) throw GivenUp();
  }
  void progress(std::size_t done, std::size_t total) override { reported = {done, total}; }

  std::pair<std::size_t, std::size_t> reported;

 private:
  std::size_t polls_left_;
  std::thread::id owner_ = std::this_thread::get_id();
};

TEST(Watcher, HearsOfProgressOnlyWhileItIsInstalled) {
  Impatient watcher(0);
  {
    const Watching watching(&watcher);
    report_progress(1, 5);
    const Watching unwatched(nullptr);
    report_progress(2, 5);
    poll_watcher();
  }
  report_progress(3, 5);
  EXPECT_EQ(watcher.reported, std::pair(1UL, 5UL));
}

// The caller's piece ends as soon as the helper has begun the other, which would never end.
TEST(Watcher, StopsAHelperThatTheCallerWaitsFor) {
  ThreadPool pool(2);
  const std::thread::id caller = std::this_thread::get_id();
  std::atomic<bool> helping = false;
  const auto piece = [&](std::size_t /*index*/) {
    if (std::this_thread::get_id() == caller) return helping.wait(false);
    helping = true;
    helping.notify_one();
    while (true) pool.for_each(4, 1, [](std::size_t /*index*/) { std::this_thread::yield(); });
  };
  Impatient watcher(2);
  const Watching watching(&watcher);
  EXPECT_THROW(pool.for_each(2, 1, piece), GivenUp);
}

class Watched : public BackendTest {};
GPUCRYPT_ON_EVERY_BACKEND(Watched);

TEST_P(Watched, ACallMayBeGivenUpAtAnyPollAndTheEngineGoesOn) {
  const Bytes modulus = {0xff, 0xf1};
  const Bytes exponent = {0x12, 0x34};
  const std::vector<Bytes> bases(9, {17});
  mpz_class expected;
  mpz_powm_ui(expected.get_mpz_t(), mpz_class(17).get_mpz_t(), 0x1234, mpz_class(0xfff1).get_mpz_t());
  Results powers;
  std::size_t polls = 0;
  for (; powers.empty(); ++polls) {
    Impatient watcher(polls);
    const Watching watching(&watcher);
    try {
      modexp::power(engine(), bases, exponent, modulus, powers);
    } catch (const GivenUp&) {
      ASSERT_TRUE(powers.empty());
    }
  }
  EXPECT_GT(polls, 2);
  for (const ByteView power : powers) EXPECT_EQ(power[0] * 256 + power[1], expected);
  EXPECT_EQ(engine().counters().cuda_failures + engine().counters().faults, 0);
}

TEST(Watcher, StopsASearchForPrimesThatWouldTakeHours) {
  Impatient watcher(3);
  const Watching watching(&watcher);
  const Engine engine({.backend = Backend::cpu, .threads = 2});
  EXPECT_THROW(static_cast<void>(primes::generate(engine, 4096, 100, {.safe = true})), GivenUp);
}

}  // namespace
}  // namespace gpucrypt::test
