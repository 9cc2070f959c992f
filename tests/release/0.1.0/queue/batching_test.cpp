// When a batch leaves, and what a full queue does.
#include <algorithm>
#include <thread>
#include <vector>

#include "queue/fixture.hpp"
#include "support/errors.hpp"

namespace gpucrypt::test {
namespace {

std::vector<Future> submit_cubes(Queue& queue, std::uint32_t count) {
  std::vector<Future> futures;
  futures.reserve(count);
  for (std::uint32_t n = 0; n < count; ++n) futures.push_back(queue.submit(cube_request(n)));
  return futures;
}

// It never computes, so the queue's own threads must.
bool cubes_arrive(const std::vector<Future>& futures) {
  std::uint32_t n = 0;
  return std::ranges::all_of(futures, [&](const Future& future) {
    return future.wait_for(std::chrono::minutes(1)) && is_cube(future.get(), n++);
  });
}

bool has_lanes() { return cpu_engine(1).info().cpu_path != "portable"; }

TEST(QueueBatching, AnIdleQueueAnswersALoneRequestAtOnceOnTheCpu) {
  const Engine engine({.threads = 2});
  Queue queue(engine, {.max_wait = kNever});
  for (std::uint32_t n = 0; n < 20; ++n) {
    EXPECT_TRUE(cubes_arrive(submit_cubes(queue, 1)));
    EXPECT_TRUE(is_cube(queue.submit(cube_request(n)).get(), n));
  }
  EXPECT_EQ(engine.counters().cpu_items, 40);
  EXPECT_EQ(queue.counters().batches, 40);
}

TEST(QueueBatching, InABusyQueueABatchLeavesWhenItIsFull) {
  if (!has_lanes()) GTEST_SKIP() << "one request fills a batch";
  for (const auto& [max_batch, full] : {std::pair(3U, 3U), std::pair(1000U, 8U)}) {
    Queue queue(cpu_engine(2), {.max_wait = kNever, .max_batch = max_batch});
    const Obstacle obstacle(queue);
    std::vector<Future> futures = submit_cubes(queue, full - 1);
    EXPECT_FALSE(futures.front().wait_for(std::chrono::milliseconds(20)));
    futures.push_back(queue.submit(cube_request(full - 1)));
    EXPECT_TRUE(cubes_arrive(futures));
    EXPECT_EQ(queue.counters().batches, 2);
  }
}

TEST(QueueBatching, InABusyQueueABatchLeavesWhenItsOldestHasWaited) {
  if (!has_lanes()) GTEST_SKIP() << "one request fills a batch";
  const std::chrono::milliseconds max_wait(20);
  Queue queue(cpu_engine(2), {.max_wait = max_wait});
  const Obstacle obstacle(queue);
  const auto start = std::chrono::steady_clock::now();
  EXPECT_TRUE(cubes_arrive(submit_cubes(queue, 3)));
  EXPECT_GE(std::chrono::steady_clock::now() - start, max_wait);
}

TEST(QueueBatching, APartBatchLeavesWhenTheQueueFallsIdle) {
  Queue queue(cpu_engine(2), {.max_wait = std::chrono::microseconds::max()});
  Obstacle obstacle(queue);
  const std::vector<Future> futures = submit_cubes(queue, 3);
  obstacle.lift();
  EXPECT_TRUE(cubes_arrive(futures));
}

TEST(QueueBatching, NoBatchExceedsTheLimit) {
  Queue queue(cpu_engine(1), {.max_batch = 1});
  EXPECT_TRUE(cubes_arrive(submit_cubes(queue, 100)));
  EXPECT_EQ(queue.counters().batches, 100);
}

TEST(QueueCapacity, AFullQueueRefusesThoseWhoWillNotWait) {
  Queue queue(cpu_engine(1), {.capacity = 3});
  Mailbox mailbox;
  Obstacle obstacle(queue);
  const std::vector<Future> futures = submit_cubes(queue, 2);
  const auto never = [](const Result&) { ADD_FAILURE() << "a refused request completed"; };
  EXPECT_FALSE(queue.try_submit(cube_request(1)));
  EXPECT_FALSE(queue.try_submit(cube_request(1), never));
  EXPECT_FALSE(queue.try_submit(cube_request(1), mailbox, never));
  EXPECT_EQ(queue.counters().refused, 3);
  EXPECT_EQ(queue.counters().accepted, 3);
  obstacle.lift();
  EXPECT_TRUE(cubes_arrive(futures));
  EXPECT_TRUE(is_cube(queue.try_submit(cube_request(9)).value_or(Future()).get(), 9));
}

TEST(QueueCapacity, AFullQueueMakesTheOthersWait) {
  Queue queue(cpu_engine(1), {.capacity = 1});
  Obstacle obstacle(queue);
  const std::jthread client([&] { EXPECT_TRUE(cubes_arrive(submit_cubes(queue, 50))); });
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  EXPECT_EQ(queue.counters().accepted, 1);
  obstacle.lift();
}

TEST(QueueCapacity, ACallbackMaySubmitToItsFullQueueAndWaitForThat) {
  Queue queue(cpu_engine(1), {.capacity = 1});
  std::atomic<bool> right = false;
  queue.submit(cube_request(1), [&](const Result&) {
    const std::vector<Future> futures = submit_cubes(queue, 3);
    right = is_cube(futures[2].get(), 2);
  });
  EXPECT_TRUE(eventually([&] { return right.load(); }));
}

TEST(QueueOptions, MustMakeSense) {
  const auto refused = [](const QueueOptions& options, std::string_view words) {
    return throws([&] { const Queue queue(Engine(), options); }, ErrorCode::invalid_argument, words);
  };
  EXPECT_TRUE(refused({.max_wait = std::chrono::seconds(-1)}, "max_wait"));
  EXPECT_TRUE(refused({.max_batch = 0}, "max_batch"));
  EXPECT_TRUE(refused({.capacity = 0}, "capacity"));
  EXPECT_TRUE(throws([] { Queue(Engine()).submit(cube_request(1), nullptr); }, ErrorCode::invalid_argument, "empty"));
  EXPECT_TRUE(throws([] { return Future().get(); }, ErrorCode::invalid_argument, "no request"));
}

}  // namespace
}  // namespace gpucrypt::test
