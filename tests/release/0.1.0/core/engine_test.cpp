#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <filesystem>
#include <fstream>
#include <future>
#include <thread>
#include <vector>

#include "gpucrypt/gpucrypt.hpp"
#include "support/backends.hpp"
#include "support/errors.hpp"
#include "support/numbers.hpp"

namespace gpucrypt::test {
namespace {

namespace fs = std::filesystem;

std::ptrdiff_t running_threads() { return std::distance(fs::directory_iterator("/proc/self/task"), {}); }

bool computes_a_batch(const Engine& engine, const mpz_class& modulus, const modexp::Modulus& prepared,
                      unsigned long seed) {
  Random random(seed);
  std::vector<Bytes> bases(50);
  for (Bytes& base : bases) base = to_bytes(random.below(modulus));
  const Results results = modexp::power(engine, bases, to_bytes(65537), prepared);
  return std::ranges::equal(bases, results, [&](ByteView base, ByteView power) {
    return gmp_power(to_mpz(base), 65537, modulus) == to_mpz(power);
  });
}

class SharedEngine : public testing::Test {
 protected:
  [[nodiscard]] bool computes(unsigned long seed) const { return computes_a_batch(engine_, modulus_, prepared_, seed); }

  std::ptrdiff_t threads_before_ = running_threads();
  Engine engine_{{.backend = Backend::cpu, .threads = 3}};
  mpz_class modulus_ = Random(3).odd_number(700);
  modexp::Modulus prepared_{to_bytes(modulus_)};
};

TEST_F(SharedEngine, StartsItsThreadsWithItsFirstBatch) {
  EXPECT_EQ(running_threads(), threads_before_);
  EXPECT_TRUE(computes(1));
  EXPECT_GE(running_threads(), threads_before_ + 2);
}

TEST_F(SharedEngine, ServesManyThreadsAtOnce) {
  std::vector<std::future<bool>> callers(12);
  for (std::size_t i = 0; i < callers.size(); ++i)
    callers[i] = std::async(std::launch::async, [this, i] { return computes(i); });
  for (std::future<bool>& caller : callers) EXPECT_TRUE(caller.get());
  EXPECT_EQ(engine_.counters().cpu_items, 12 * 50);
}

TEST_F(SharedEngine, WorksOnBothSidesOfAFork) {
  ASSERT_TRUE(computes(1));
  const pid_t child = fork();
  if (child == 0) {
    const bool right = computes(2) && running_threads() >= 3;
    engine_ = Engine();  // which must not wait for the parent's threads
    _exit(right ? 0 : 1);
  }
  EXPECT_TRUE(computes(3));
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST(Engine, SaysWhyTheGpuCannotRunAndDoesNotFallBack) {
  const Engine engine({.backend = Backend::cuda, .devices = {999}});
  const std::string problem = engine.info().cuda_problem;
  EXPECT_NE(problem, "");
  EXPECT_TRUE(throws([&] { return modexp::power(engine, Bytes{2}, Bytes{3}, Bytes{5}); },
                     ErrorCode::backend_unavailable, "cannot run: "));
  EXPECT_TRUE(throws([&] { return modexp::power(engine, Batch(), Bytes{3}, Bytes{5}); }, ErrorCode::backend_unavailable,
                     "cannot run: "));
  EXPECT_EQ(engine.counters().cpu_items, 0);
}

TEST(Engine, UsesTheCpuUnaskedWhenThereIsNoGpu) {
  const Engine engine({.devices = {999}, .threads = 1});
  const Bytes bases(1000 * 128, 3);
  EXPECT_TRUE(modexp::power(engine, Batch::flat(bases, 128), Bytes{0xff}, Bytes(128, 0xff)).all_ok());
  EXPECT_EQ(engine.counters().cpu_items, 1000);
}

TEST(Engine, AChildInheritsNoLockFromThreadsThatReadCounters) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "sanitizers do not survive a fork amid threads";
#endif
  const Engine engine({.devices = {999}, .threads = 1});
  ASSERT_NE(engine.info().cuda_problem, "");
  const std::jthread reader([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) static_cast<void>(engine.counters());
  });
  for (int i = 0; i < 100; ++i) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(30);  // so that a hang is a failure
      _exit(engine.counters().devices.empty() ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    ASSERT_EQ(status, 0);
  }
}

TEST(Engine, RefusesOptionsThatMakeNoSense) {
  EXPECT_TRUE(throws([] { return Engine({.devices = {-1}}); }, ErrorCode::invalid_argument, "negative"));
  EXPECT_TRUE(throws([] { return Engine({.devices = {0, 0}}); }, ErrorCode::invalid_argument, "twice"));
  EXPECT_TRUE(throws([] { return Engine({.threads = 1000000}); }, ErrorCode::invalid_argument, "threads"));
  const ScopedVariable cap("GPUCRYPT_CPU", "sse");
  EXPECT_TRUE(throws([] { return Engine(); }, ErrorCode::invalid_argument, "GPUCRYPT_CPU is 'sse'"));
}

TEST(Engine, TurnsSimdOffOnRequest) {
  const ScopedVariable cap("GPUCRYPT_CPU", "portable");
  EXPECT_EQ(Engine({.backend = Backend::cpu}).info().cpu_path, "portable");
}

}  // namespace
}  // namespace gpucrypt::test
