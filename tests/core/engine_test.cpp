#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <deque>
#include <filesystem>
#include <fstream>
#include <future>
#include <thread>
#include <vector>

#include "base/processor.hpp"
#include "base/thread_pool.hpp"
#include "engine/engine_core.hpp"
#include "engine/grouping.hpp"
#include "gpucrypt/gpucrypt.hpp"
#include "primitives/modexp/operations.hpp"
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

TEST(Engine, RetriesAFaultyItemOnTheCpuIfItMayChoose) {
  const EngineCore automatic({.threads = 1});
  Workload work = FixedWindow::workload({.modulus_bytes = 128, .exponent_bits = 1024}, 10000);
  work.attempt = Attempt::repeat;
  EXPECT_TRUE(automatic.suits_gpu(work));
  work.attempt = Attempt::after_fault;
  EXPECT_FALSE(automatic.suits_gpu(work));
  EXPECT_TRUE(EngineCore({.backend = Backend::cuda}).suits_gpu(work));
}

TEST(Engine, RefusesOptionsThatMakeNoSense) {
  EXPECT_TRUE(throws([] { return Engine({.devices = {-1}}); }, ErrorCode::invalid_argument, "negative"));
  EXPECT_TRUE(throws([] { return Engine({.devices = {0, 0}}); }, ErrorCode::invalid_argument, "twice"));
  EXPECT_TRUE(throws([] { return Engine({.threads = 1000000}); }, ErrorCode::invalid_argument, "threads"));
  EXPECT_TRUE(throws([] { return Engine({.device_timeout = std::chrono::seconds(-1)}); }, ErrorCode::invalid_argument,
                     "device_timeout"));
  for (const char* seconds : {"0", "-1", "30s", "nan"}) {
    const ScopedVariable timeout("GPUCRYPT_DEVICE_TIMEOUT", seconds);
    EXPECT_TRUE(throws([] { return Engine(); }, ErrorCode::invalid_argument, "GPUCRYPT_DEVICE_TIMEOUT is '"))
        << seconds;
  }
  const ScopedVariable cap("GPUCRYPT_CPU", "sse");
  EXPECT_TRUE(throws([] { return Engine(); }, ErrorCode::invalid_argument, "GPUCRYPT_CPU is 'sse'"));
}

TEST(Engine, TurnsSimdOffOnRequest) {
  const ScopedVariable cap("GPUCRYPT_CPU", "portable");
  EXPECT_EQ(Engine({.backend = Backend::cpu}).info().cpu_path, "portable");
}

TEST(Grouping, SortsAsAStableSortWould) {
  EngineCore engine({.backend = Backend::cpu, .threads = 3});
  Random random(5);
  for (const std::size_t kinds : {1, 2, 7, 500}) {
    std::deque<OddModulus> moduli;
    while (moduli.size() < kinds) moduli.emplace_back(Bytes(1 + random.index(200), 1));
    Bytes bytes(kinds == 7 ? 2 * kScanGrain + 1 : 1000);
    std::vector<PowerItem> items;
    for (std::uint8_t& result : bytes) {
      items.push_back({{}, ByteView(bytes).first(random.index(5)), &moduli[random.index(kinds)], &result});
    }
    std::vector<PowerItem> sorted = items;
    std::ranges::stable_sort(sorted, {}, [](const PowerItem& item) { return FixedWindow::place_of(item); });
    std::size_t seen = 0;
    grouping::for_each_group<FixedWindow>(engine, std::span(items), [&](std::span<PowerItem> group) {
      EXPECT_EQ(FixedWindow::place_of(group.front()).first, FixedWindow::place_of(group.back()).first);
      seen += group.size();
    });
    EXPECT_EQ(seen, items.size());
    EXPECT_TRUE(std::ranges::equal(items, sorted, {}, &PowerItem::result, &PowerItem::result));
  }
}

// Each piece of the scan is in order by itself.
TEST(Grouping, SeesOneItemOutOfOrderAtTheEdgeOfAPiece) {
  EngineCore engine({.backend = Backend::cpu, .threads = 3});
  const OddModulus small(Bytes(8, 1));
  const OddModulus large(Bytes(200, 1));
  for (const std::size_t first_small : {std::size_t{1}, kScanGrain, 2 * kScanGrain}) {
    std::vector<PowerItem> items(first_small, {{}, {}, &large, nullptr});
    items.resize(2 * kScanGrain + 1, {{}, {}, &small, nullptr});
    std::vector<std::size_t> sizes;
    grouping::for_each_group<FixedWindow>(engine, std::span(items),
                                          [&](std::span<PowerItem> group) { sizes.push_back(group.size()); });
    EXPECT_EQ(sizes, (std::vector{items.size() - first_small, first_small}));
    EXPECT_EQ(items.front().modulus, &small);
  }
}

// Results that are used again start with their old bytes, and a large one is laid out in parts.
TEST(Slices, LeaveNothingOfEarlierResults) {
  const Engine engine({.backend = Backend::cpu, .threads = 2});
  const std::vector<Bytes> kinds = {{0, 0, 7}, {0}, {0, 10}, {11}};
  std::vector<ByteView> moduli;
  while (moduli.size() < 20000) moduli.emplace_back(kinds[moduli.size() % 7 % 4]);
  Results results = modexp::power(engine, std::vector(1000, Bytes(64, 0xee)), Bytes{1}, Bytes(64, 0xff));
  modexp::power(engine, Bytes{3}, Bytes{2}, moduli, results);
  const std::vector<Bytes> powers = {{0, 0, 2}, {}, {0, 9}, {9}};
  for (std::size_t i = 0; i < moduli.size(); ++i) ASSERT_TRUE(std::ranges::equal(results[i], powers[i % 7 % 4])) << i;
}

TEST(ThreadPool, VisitsEachIndexOnceInNestedLoops) {
  ThreadPool pool(4);
  std::vector<std::atomic<int>> visits(37 * 53);
  pool.for_each(37, 2, [&](std::size_t i) { pool.for_each(53, 5, [&](std::size_t j) { ++visits[53 * i + j]; }); });
  EXPECT_EQ(std::count(visits.begin(), visits.end(), 1), std::ssize(visits));
}

TEST(ThreadPool, PassesOnAnExceptionAndGoesOn) {
  ThreadPool pool(4);
  const auto fail_once = [](std::size_t i) {
    if (i == 77) throw Error(ErrorCode::io, "77");
  };
  EXPECT_TRUE(throws([&] { pool.for_each(100, 1, fail_once); }, ErrorCode::io, "77"));
  std::atomic<std::size_t> sum = 0;
  pool.for_each(100, 1, [&](std::size_t i) { sum += i; });
  EXPECT_EQ(sum, 4950);
}

TEST(Processor, FindsTheTightestCgroupQuota) {
  const fs::path root = fs::path(testing::TempDir()) / ("gpucrypt-cgroup-" + std::to_string(getpid()));
  const auto write = [&](const fs::path& file, const char* text) {
    fs::create_directories((root / file).parent_path());
    std::ofstream(root / file) << text;
  };
  const auto quota = [&](const char* memberships) {
    write("memberships", memberships);
    return cgroup_processor_quota(root / "memberships", root);
  };
  write("a/cpu.max", "250000 100000\n");
  write("a/b/cpu.max", "max 100000\n");
  write("a/b/c/cpu.max", "800000 100000\n");
  write("cpu/old/cpu.cfs_quota_us", "50000\n");
  write("cpu/old/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(quota("0::/a/b/c\n"), 3);
  EXPECT_EQ(quota("0::/elsewhere\n"), 0);
  EXPECT_EQ(quota("5:cpuset:/x\n4:cpu,cpuacct:/old\n"), 1);
  EXPECT_EQ(quota("5:cpuset:/old\n"), 0);
  fs::remove_all(root);
}

}  // namespace
}  // namespace gpucrypt::test
