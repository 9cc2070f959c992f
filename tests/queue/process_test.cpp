// The queue as a guest in a server's process: threads, memory, fork() and exit().
#include <malloc.h>
#include <pthread.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <thread>
#include <tuple>

#include "gpucrypt/rsa.hpp"
#include "queue/fixture.hpp"
#include "queue/process.hpp"
#include "support/errors.hpp"
#include "support/seeded_rsa.hpp"

namespace gpucrypt::test {
namespace {

std::ptrdiff_t thread_count() { return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {}); }

std::size_t heap_in_use() { return mallinfo2().uordblks + mallinfo2().hblkhd; }

// Every result submits the next request, until the queue closes.
void keep_signing(Queue& queue, const rsa::PrivateKey& key) {
  queue.submit(rsa::sign_request(key, rsa::Pss{}, "again"), [&queue, key](const Result& result) {
    if (result.ok()) keep_signing(queue, key);
  });
}

bool signs(Queue& queue, const rsa::PrivateKey& key) {
  const Future future = queue.submit(rsa::sign_request(key, rsa::Pss{}, "message"));
  return future.wait_for(std::chrono::minutes(1)) &&
         rsa::verify(cpu_engine(1), key.public_key(), rsa::Pss{}, {"message"}, {future.get().bytes()}).all_ok();
}

TEST(QueueProcess, StartsNoThreadBeforeItsFirstRequestAndNoMoreThanTheEngineHas) {
  const std::ptrdiff_t before = thread_count();
  Queue queue(cpu_engine(3));
  const Mailbox mailbox;
  const Request request = cube_request(2);
  EXPECT_EQ(queue.counters().accepted, 0);
  EXPECT_LE(thread_count(), before);
  for (int i = 0; i < 2000; ++i) queue.submit(request, [](const Result&) {});
  EXPECT_LE(thread_count(), before + 3 + (kSanitized ? 1 : 0));
  queue.close();
  EXPECT_TRUE(eventually([&] { return thread_count() <= before + (kSanitized ? 1 : 0); }));
}

TEST(QueueProcess, IdleThreadsEndAndOthersStartWhenNeeded) {
  const std::ptrdiff_t before = thread_count() + (kSanitized ? 1 : 0);
  Queue queue(cpu_engine(2), {.max_idle = std::chrono::milliseconds(1)});
  for (std::uint32_t round = 0; round < 20; ++round) {
    std::atomic<int> right = 0;
    for (int i = 0; i < 30; ++i) {
      queue.submit(cube_request(round), [&](const Result& result) { right += is_cube(result, round) ? 1 : 0; });
    }
    ASSERT_TRUE(eventually([&] { return right == 30 && thread_count() <= before; }));
  }
}

TEST(QueueProcess, ComputingNowStartsNoThreadAndOpensNoGpu) {
  const std::ptrdiff_t before = thread_count();
  Log log;
  const Engine engine({.log = log.hook()});
  Queue queue(engine);
  for (std::uint32_t n = 0; n < 100; ++n) {
    EXPECT_FALSE(queue.expects_company(cube_request(n)));
    EXPECT_TRUE(is_cube(queue.compute_now(cube_request(n)), n));
  }
  EXPECT_LE(thread_count(), before);
  EXPECT_EQ(engine.counters().cpu_items, 100);
  EXPECT_TRUE(engine.counters().devices.empty());
  EXPECT_EQ(log.text(), "");
  const QueueCounters counters = queue.counters();
  EXPECT_EQ(std::tuple(counters.accepted, counters.completed, counters.computed_now), std::tuple(100, 100, 100));
  queue.close();
  EXPECT_TRUE(throws([&] { return queue.compute_now(cube_request(1)); }, ErrorCode::queue_closed, "closed"));

  Queue for_gpu(Engine({.backend = Backend::cuda}));
  EXPECT_TRUE(for_gpu.expects_company(cube_request(1)));
  EXPECT_TRUE(throws([&] { return for_gpu.compute_now(cube_request(1)); }, ErrorCode::invalid_argument, "cuda"));
}

TEST(QueueProcess, ACancellationWaitsUntilTheQueueHasClosed) {
  if (kSanitized) GTEST_SKIP() << "sanitizers lose track of a thread that is cancelled";
  static bool closed = false;
  const auto body = [](void* /*unused*/) -> void* {
    Queue queue(cpu_engine(1));
    Mailbox mailbox;
    queue.submit(cube_request(1), mailbox, [](const Result&) { usleep(1); });
    pthread_cancel(pthread_self());
    queue.close();
    closed = mailbox.deliver() == 1;
    pthread_testcancel();
    return nullptr;
  };
  pthread_t thread{};
  void* ending = nullptr;
  ASSERT_EQ(pthread_create(&thread, nullptr, body, nullptr), 0);
  pthread_join(thread, &ending);
  EXPECT_EQ(ending, PTHREAD_CANCELED);
  EXPECT_TRUE(closed);
}

TEST(QueueProcess, MemoryStaysFlatOverAMillionRequests) {
  if (kSanitized) GTEST_SKIP() << "sanitizers have their own allocator";
  Queue queue(cpu_engine(1), {.capacity = 1000});
  const Request request = cube_request(77);
  std::atomic<std::uint64_t> right = 0;
  std::uint64_t submitted = 0;
  const auto submit_until = [&](std::uint64_t total) {
    for (; submitted < total; ++submitted) {
      queue.submit(submitted % 16 == 0 ? cube_request(77) : request,
                   [&](const Result& result) { right += result.ok() ? 1 : 0; });
    }
  };
  const auto heap_after = [&](std::uint64_t total) {
    submit_until(total);
    EXPECT_TRUE(eventually([&] { return right == total; }));
    return heap_in_use();
  };
  {
    const Obstacle obstacle(queue);  // so that the engine has grown to the largest batch, however the threads run
    submit_until(999);
  }
  const std::size_t at_first = heap_after(10'000);
  EXPECT_LT(heap_after(1'000'000), at_first + 200'000);
}

TEST(QueueFork, AChildOfAnUnusedQueueUsesIt) {
  const rsa::PrivateKey key = SeededKey(1024).key();
  Queue queue(cpu_engine(2));
  EXPECT_TRUE(holds_in_child([&] { return signs(queue, key); }));
  EXPECT_EQ(queue.counters().accepted, 0);
}

TEST(QueueFork, AChildOfABusyQueueFindsItEmptyAndReady) {
  if (kSanitized) GTEST_SKIP() << "sanitizers do not survive a fork amid threads";
  const rsa::PrivateKey key = SeededKey(1024).key();
  Mailbox mailbox;
  Queue queue(cpu_engine(2));
  for (int i = 0; i < 40; ++i) keep_signing(queue, key);
  for (std::uint32_t n = 0; n < 20; ++n) {
    Future future = queue.submit(cube_request(n));
    EXPECT_TRUE(holds_in_child([&] {
      const bool refused = throws([&] { return future.get(); }, ErrorCode::invalid_argument, "forked") &&
                           throws([&] { mailbox.deliver(); }, ErrorCode::invalid_argument, "forked");
      future = Future();
      const bool right = refused && signs(queue, key);
      queue.close();
      return right && queue.counters().accepted == 1 && queue.counters().completed == 1;
    }));
    EXPECT_TRUE(is_cube(future.get(), n));
  }
}

// Each runs in a new process, where libcrypto and the queue arrange their ends in the order that a server's would.
class QueueExit : public testing::Test {
 protected:
  QueueExit() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }
};

// With time enough all are signed. With none, those that are not are abandoned.
[[noreturn]] void exit_with_requests_in_a_static_queue(std::chrono::seconds wait) {
  alarm(120);
  detail::Process::current().exit_wait_for_requests = wait;
  static const int least_signatures = wait == kNever ? 50 : 0;
  static std::atomic<int> signatures = 0;
  static std::atomic<int> completions = 0;
  std::atexit([] { _exit(completions == 50 && signatures >= least_signatures ? 0 : 1); });
  static Queue queue(cpu_engine(2), {.max_wait = kNever});
  const rsa::PrivateKey key = SeededKey(1024).key();
  for (int i = 0; i < 50; ++i) {
    queue.submit(rsa::sign_request(key, rsa::Pss{}, "message"), [](const Result& result) {
      signatures += result.ok() ? 1 : 0;
      completions += result.ok() || result.status() == Status::abandoned ? 1 : 0;
    });
  }
  std::exit(1);
}

TEST_F(QueueExit, AStaticQueueCompletesEverything) {
  EXPECT_EXIT(exit_with_requests_in_a_static_queue(kNever), testing::ExitedWithCode(0), "");
  EXPECT_EXIT(exit_with_requests_in_a_static_queue({}), testing::ExitedWithCode(0), "");
}

[[noreturn]] void exit_with_a_callback_to_come() {
  alarm(120);
  detail::Process::current().exit_wait_for_requests = kNever;
  static std::atomic<bool> called = false;
  std::atexit([] { _exit(called ? 0 : 1); });
  static Queue& queue = *new Queue(cpu_engine(1));
  queue.submit(cube_request(1), [](const Result&) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    called = true;
  });
  std::exit(1);
}

TEST_F(QueueExit, AQueueThatIsNeverDestroyedStillCallsBack) {
  EXPECT_EQ(detail::Process::current().exit_wait_for_requests, std::chrono::seconds(1));
  EXPECT_EXIT(exit_with_a_callback_to_come(), testing::ExitedWithCode(0), "");
}

[[noreturn]] void exit_under_endless_load() {
  alarm(120);
  static Queue& queue = *new Queue(cpu_engine(2));
  for (int i = 0; i < 20; ++i) keep_signing(queue, SeededKey(1024).key());
  std::exit(0);
}

TEST_F(QueueExit, EndlessLoadDoesNotHoldItUp) {
  EXPECT_EXIT(exit_under_endless_load(), testing::ExitedWithCode(0), "");
}

[[noreturn]] void exit_from_a_callback() {
  alarm(120);
  static Queue queue(cpu_engine(1));
  queue.submit(cube_request(1), [](const Result&) { std::exit(0); });
  while (true) pause();
}

TEST_F(QueueExit, ACallbackMayCallIt) { EXPECT_EXIT(exit_from_a_callback(), testing::ExitedWithCode(0), ""); }

}  // namespace
}  // namespace gpucrypt::test
