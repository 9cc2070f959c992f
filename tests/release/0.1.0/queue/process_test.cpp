// The queue as a guest in a server's process: threads, stacks, memory, fork() and exit().
#include <malloc.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <thread>
#include <vector>

#include "gpucrypt/rsa.hpp"
#include "queue/fixture.hpp"
#include "support/errors.hpp"
#include "support/seeded_rsa.hpp"

namespace gpucrypt::test {
namespace {

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr bool kSanitized = true;
#else
constexpr bool kSanitized = false;
#endif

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

TEST(QueueProcess, SubmittingNeedsLittleStack) {
  if (kSanitized) GTEST_SKIP() << "sanitizers keep stacks of their own";
  static std::function<void()> on_small_stack;
  const rsa::PrivateKey key = SeededKey(4096).key();
  Queue queue(Engine{});
  std::atomic<bool> signed_well = false;
  on_small_stack = [&] {
    queue.submit(rsa::sign_request(key, rsa::Pss{}, "message"),
                 [&](const Result& result) { signed_well = result.ok(); });
  };

  constexpr std::uint8_t kUntouched = 0xa5;
  Bytes stack(std::size_t{1} << 18, kUntouched);
  ucontext_t here{};
  ucontext_t there{};
  getcontext(&there);
  there.uc_stack = {.ss_sp = stack.data(), .ss_flags = 0, .ss_size = stack.size()};
  there.uc_link = &here;
  makecontext(&there, [] { on_small_stack(); }, 0);
  swapcontext(&here, &there);
  queue.close();
  EXPECT_TRUE(signed_well);
  const auto deepest = std::ranges::find_if(stack, [](std::uint8_t byte) { return byte != kUntouched; });
  EXPECT_LT(stack.end() - deepest, 16 * 1024);
}

TEST(QueueProcess, MemoryStaysFlatOverAMillionRequests) {
  if (kSanitized) GTEST_SKIP() << "sanitizers have their own allocator";
  Queue queue(cpu_engine(1), {.capacity = 1000});
  const Request request = cube_request(77);
  std::atomic<std::uint64_t> right = 0;
  const auto heap_after = [&](std::uint64_t total) {
    for (std::uint64_t n = queue.counters().accepted; n < total; ++n) {
      queue.submit(n % 16 == 0 ? cube_request(77) : request,
                   [&](const Result& result) { right += result.ok() ? 1 : 0; });
    }
    EXPECT_TRUE(eventually([&] { return right == total; }));
    return heap_in_use();
  };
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

[[noreturn]] void exit_with_requests_in_a_static_queue() {
  alarm(120);
  static std::atomic<int> signatures = 0;
  static std::atomic<int> completions = 0;
  std::atexit([] { _exit(completions == 50 && signatures > 0 ? 0 : 1); });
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
  EXPECT_EXIT(exit_with_requests_in_a_static_queue(), testing::ExitedWithCode(0), "");
}

[[noreturn]] void exit_with_a_callback_to_come() {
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
