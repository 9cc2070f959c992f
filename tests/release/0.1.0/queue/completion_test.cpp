// Every accepted request completes exactly once, by whichever way, and whatever comes between.
#include <poll.h>

#include <algorithm>
#include <deque>
#include <future>
#include <optional>
#include <random>
#include <stdexcept>
#include <thread>
#include <vector>

#include "queue/fixture.hpp"
#include "support/errors.hpp"

namespace gpucrypt::test {
namespace {

bool is_readable(const Mailbox& mailbox, int timeout_ms) {
  pollfd watched{.fd = mailbox.fd(), .events = POLLIN, .revents = 0};
  return poll(&watched, 1, timeout_ms) == 1;
}

// A callback that adds its status to `seen`.
Callback note_in(std::vector<Status>& seen) {
  return [&seen](const Result& result) { seen.push_back(result.status()); };
}

TEST(QueueCallbacks, OneThatThrowsIsCountedAndLoggedAndHarmsNoOther) {
  Log log;
  Queue queue(Engine({.backend = Backend::cpu, .threads = 1, .log = log.hook()}));
  Mailbox mailbox;
  std::atomic<int> right = 0;
  for (std::uint32_t n = 0; n < 40; ++n) {
    const auto callback = [&, n](const Result& result) {
      right += is_cube(result, n) ? 1 : 0;
      if (n % 4 < 2) throw std::runtime_error("oops");
    };
    n % 2 == 0 ? queue.submit(cube_request(n), callback) : queue.submit(cube_request(n), mailbox, callback);
  }
  queue.close();
  EXPECT_EQ(mailbox.deliver(), 20);
  EXPECT_EQ(right, 40);
  EXPECT_EQ(queue.counters().callback_exceptions, 20);
  EXPECT_TRUE(log.text().starts_with("a callback threw: oops\n"));
}

TEST(QueueCallbacks, MayOwnWhatCanOnlyBeMoved) {
  Queue queue(cpu_engine(1));
  std::promise<bool> promise;
  std::future<bool> right = promise.get_future();
  queue.submit(cube_request(7), [promise = std::move(promise), n = std::make_unique<std::uint32_t>(7)](
                                    const auto& result) mutable { promise.set_value(is_cube(result, *n)); });
  EXPECT_TRUE(right.get());
  EXPECT_FALSE(Callback(std::function<void(Result)>()));
  EXPECT_FALSE(Callback(static_cast<void (*)(Result)>(nullptr)));
}

TEST(QueueFuture, IsValidWhileItHasARequest) {
  Queue queue(cpu_engine(1));
  Future future = queue.submit(cube_request(2));
  EXPECT_TRUE(is_cube(future.get(), 2));
  EXPECT_TRUE(future.valid());
  future = Future();
  EXPECT_FALSE(future.valid());
}

TEST(QueueMailbox, UndeliveredResultsMakeTrySubmitRefuseButNeverMakeSubmitWait) {
  Queue queue(cpu_engine(1), {.capacity = 1});
  Mailbox mailbox;
  std::vector<Status> seen;
  EXPECT_TRUE(queue.try_submit(cube_request(1), mailbox, note_in(seen)));
  ASSERT_TRUE(is_readable(mailbox, 60000));
  EXPECT_FALSE(queue.try_submit(cube_request(2), mailbox, note_in(seen)));
  for (int i = 0; i < 3; ++i) queue.submit(cube_request(3), mailbox, note_in(seen));
  while (seen.size() < 4 && is_readable(mailbox, 60000)) mailbox.deliver();
  EXPECT_TRUE(queue.try_submit(cube_request(4), mailbox, note_in(seen)));
  queue.close();
  mailbox.deliver();
  EXPECT_EQ(seen, std::vector(5, Status::ok));
}

TEST(QueueMailbox, IsReadableWhileAResultWaitsAndDeliversOnItsOwnThread) {
  Queue queue(cpu_engine(2));
  Mailbox mailbox;
  EXPECT_EQ(mailbox.deliver(), 0);
  int right = 0;
  for (std::uint32_t n = 0; n < 50; ++n) {
    queue.submit(cube_request(n), mailbox, [&, n, loop = std::this_thread::get_id()](const Result& result) {
      right += is_cube(result, n) && std::this_thread::get_id() == loop ? 1 : 0;
    });
  }
  for (std::size_t delivered = 0; delivered < 50; delivered += mailbox.deliver())
    ASSERT_TRUE(is_readable(mailbox, 60000));
  EXPECT_EQ(right, 50);
  EXPECT_FALSE(is_readable(mailbox, 0));
}

TEST(QueueMailbox, ItsEndDeliversWhatArrivedAndAbandonsTheRest) {
  Queue queue(cpu_engine(1));
  std::vector<Status> seen;
  std::optional<Mailbox> mailbox(std::in_place);
  queue.submit(cube_request(1), *mailbox, note_in(seen));
  ASSERT_TRUE(is_readable(*mailbox, 60000));
  const Obstacle obstacle(queue);
  queue.submit(cube_request(2), *mailbox, note_in(seen));
  mailbox.reset();
  EXPECT_EQ(seen, (std::vector{Status::ok, Status::abandoned}));
}

TEST(QueueAbandoning, AWaitingRequestCompletesAtOnceMakesRoomAndIsNeverComputed) {
  const Engine engine = cpu_engine(1);
  Queue queue(engine, {.capacity = 2});
  Obstacle obstacle(queue);
  std::vector<Status> seen;
  const Ticket ticket = queue.submit(cube_request(1), note_in(seen));
  ticket.abandon();
  ticket.abandon();
  EXPECT_EQ(seen, std::vector{Status::abandoned});
  EXPECT_TRUE(queue.try_submit(cube_request(2)));  // and is dropped
  Future future = queue.submit(cube_request(3));
  future = Future();
  obstacle.lift();
  queue.close();
  EXPECT_EQ(queue.counters().abandoned, 3);
  EXPECT_EQ(queue.counters().completed, 4);
  EXPECT_EQ(engine.counters().cpu_items, 1);
}

TEST(QueueAbandoning, ARequestInComputationOrInAMailboxLosesItsResult) {
  Queue queue(cpu_engine(1));
  Mailbox mailbox;
  std::vector<Status> seen;
  const Ticket ticket = queue.submit(cube_request(1), mailbox, note_in(seen));
  ASSERT_TRUE(is_readable(mailbox, 60000));
  ticket.abandon();
  EXPECT_FALSE(is_readable(mailbox, 0));
  EXPECT_EQ(mailbox.deliver(), 0);
  EXPECT_EQ(seen, std::vector{Status::abandoned});

  Obstacle obstacle(queue);
  obstacle.future().abandon();
  obstacle.lift();
  queue.close();
  EXPECT_EQ(obstacle.future().get().status(), Status::abandoned);
  EXPECT_EQ(queue.counters().completed, 2);
}

TEST(QueueAbandoning, WaitsForACallbackThatIsUnderWayUnlessItIsThatCallback) {
  Queue queue(cpu_engine(1));
  std::atomic<bool> entered = false;
  bool left = false;
  Obstacle obstacle(queue);
  const Ticket ticket = queue.submit(cube_request(1), [&](const Result&) {
    ticket.abandon();
    entered = true;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    left = true;
  });
  obstacle.lift();
  ASSERT_TRUE(eventually([&] { return entered.load(); }));
  ticket.abandon();
  EXPECT_TRUE(left);
  EXPECT_EQ(queue.counters().abandoned, 0);
}

TEST(QueueClosing, ComputesWhatWasAcceptedAndTurnsAwayWhoWaitsForRoom) {
  Queue queue(cpu_engine(1), {.max_wait = kNever, .capacity = 2});
  Obstacle obstacle(queue);
  const Future accepted = queue.submit(cube_request(4));
  const auto turned_away = [&] {
    return throws([&] { return queue.submit(cube_request(5)); }, ErrorCode::queue_closed, "closed");
  };
  const std::jthread client([&] {
    EXPECT_TRUE(turned_away());
    obstacle.lift();
  });
  queue.close();
  EXPECT_TRUE(accepted.ready());
  EXPECT_TRUE(is_cube(accepted.get(), 4));
  EXPECT_TRUE(turned_away());
}

TEST(QueueClosing, ACallbackMayDestroyItsQueue) {
  auto queue = std::make_unique<Queue>(cpu_engine(1));
  Obstacle obstacle(*queue);
  queue->submit(cube_request(1), [&](const Result&) { queue.reset(); });
  const Future later = queue->submit(modexp::power_request(Bytes{2}, Bytes{0, 0, 3}, Bytes{101}));
  obstacle.lift();
  ASSERT_TRUE(later.wait_for(std::chrono::minutes(1)));
  EXPECT_EQ(later.get().bytes()[0], 8);
  EXPECT_EQ(queue, nullptr);
}

// Submits in every way and abandons at random, until the queue closes.
class RestlessClient {
 public:
  RestlessClient(Queue& queue, unsigned seed) : queue_(queue), dice_(seed) {}

  void run() {
    Mailbox mailbox;
    std::deque<Ticket> tickets;
    try {
      for (std::uint32_t n = 0;; ++n) {
        if (const std::optional<Ticket> ticket = submit(n, mailbox)) tickets.push_back(*ticket);
        if (dice_() % 4 == 0) mailbox.deliver();
        if (tickets.size() < 4) continue;
        if (dice_() % 3 == 0) tickets[dice_() % 4].abandon();
        tickets.pop_front();
      }
    } catch (const Error& error) {
      EXPECT_EQ(error.code(), ErrorCode::queue_closed);
    }
  }

  [[nodiscard]] bool each_completed_once() const {
    return std::ranges::all_of(fates_, [](const Fate& fate) { return fate.calls == (fate.accepted ? 1 : 0); });
  }

 private:
  struct Fate {
    bool accepted = false;
    std::atomic<int> calls = 0;
  };

  std::optional<Ticket> submit(std::uint32_t n, Mailbox& mailbox) {
    Fate& fate = fates_.emplace_back();
    const auto callback = [&fate, n](const Result& result) {
      ++fate.calls;
      EXPECT_TRUE(result.status() == Status::abandoned || is_cube(result, n));
    };
    const Request request = cube_request(n);
    const auto way = dice_() % 6;
    std::optional<Ticket> ticket;
    if (way == 0) ticket = queue_.submit(request, callback);
    if (way == 1) ticket = queue_.submit(request, mailbox, callback);
    if (way == 2) ticket = queue_.try_submit(request, callback);
    if (way == 3) ticket = queue_.try_submit(request, mailbox, callback);
    if (way == 4) std::ignore = queue_.submit(request);
    if (way == 5) callback(queue_.submit(request).get());
    fate.accepted = ticket || way == 5;
    return ticket;
  }

  Queue& queue_;
  std::minstd_rand dice_;
  std::deque<Fate> fates_;
};

TEST(QueueClosing, AmidManyClientsEachRequestCompletesExactlyOnce) {
  for (unsigned round = 0; round < 6; ++round) {
    Queue queue(cpu_engine(1 + round % 3), {.max_wait = std::chrono::microseconds(50 * round), .capacity = 12});
    std::deque<RestlessClient> clients;
    std::vector<std::jthread> threads;
    threads.reserve(5);
    for (unsigned i = 0; i < 5; ++i)
      threads.emplace_back(&RestlessClient::run, &clients.emplace_back(queue, 5 * round + i + 1));
    EXPECT_TRUE(eventually([&] { return queue.counters().accepted >= 2000; }));
    queue.close();
    threads.clear();
    EXPECT_TRUE(std::ranges::all_of(clients, &RestlessClient::each_completed_once));
    EXPECT_EQ(queue.counters().completed, queue.counters().accepted);
  }
}

}  // namespace
}  // namespace gpucrypt::test
