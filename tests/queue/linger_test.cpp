// The rule of lingering, on the queue's own backlog with a clock that the test moves.
#include <algorithm>
#include <random>
#include <set>

#include "queue/backlog.hpp"
#include "queue/fixture.hpp"
#include "support/seeded_rsa.hpp"

namespace gpucrypt::test {
namespace {

using namespace std::chrono_literals;
using detail::Activity;
using detail::Duration;
using detail::Instant;

// One worker whose batch takes 250 µs for up to four requests, and twice that for up to eight.
class Simulation {
 public:
  static constexpr Instant kStart = Instant() + 1h;

  explicit Simulation(const QueueOptions& options) : backlog_(options) {}

  /// So many arrivals, the first at `from` after the start.
  void offer(int count, const std::function<Duration()>& gap, Duration from = {}) {
    for (Instant at = kStart + from; count-- > 0; at += gap()) arrivals_.insert(at);
  }
  /// Callers who each send the next request when they have an answer, until `count` are sent.
  void offer_in_turn(int callers, int count) {
    offer(callers, [] { return 1us; }, elapsed());
    follow_ups_ = count - callers;
  }

  void run() {
    while (!arrivals_.empty() || !backlog_.empty()) {
      const Instant free = std::max(now_, busy_until_);
      const auto next = backlog_.next(free, Activity::idle, kLanes,
                                      [](const detail::Entries& line) { return std::min(line.size(), kLanes); });
      next && (arrivals_.empty() || next->due < *arrivals_.begin()) ? depart(*next) : arrive();
    }
  }

  [[nodiscard]] Duration elapsed() const { return std::max(now_, busy_until_) - kStart; }
  [[nodiscard]] double mean_batch() const { return static_cast<double>(requests_) / static_cast<double>(batches_); }
  /// How many requests waited while the worker was free.
  [[nodiscard]] std::size_t delayed() const { return delayed_; }
  [[nodiscard]] Duration longest_wait() const { return longest_wait_; }

 private:
  static constexpr std::size_t kLanes = 8;

  void arrive() {
    now_ = std::max(now_, arrivals_.extract(arrivals_.begin()).value());
    detail::Entries one = {{.request = request_, .submission = nullptr}};
    backlog_.add(request_->kind(), one, now_);
  }

  void depart(const detail::Backlog::Departure& departure) {
    now_ = departure.due;
    const detail::Entries batch = backlog_.take(departure, now_, Activity::idle);
    for (const detail::Entry& entry : batch) {
      delayed_ += now_ > std::max(entry.arrival, busy_until_) ? 1 : 0;
      longest_wait_ = std::max(longest_wait_, now_ - entry.arrival);
    }
    busy_until_ = now_ + (batch.size() <= kLanes / 2 ? 250us : 500us);
    for (std::size_t i = 0; i < batch.size() && follow_ups_ > 0; ++i, --follow_ups_) arrivals_.insert(busy_until_);
    requests_ += batch.size();
    ++batches_;
  }

  std::shared_ptr<const detail::RequestState> request_ = detail::QueueAccess::state(cube_request(2));
  detail::Backlog backlog_;
  std::multiset<Instant> arrivals_;
  Instant now_ = kStart;
  Instant busy_until_ = kStart;
  int follow_ups_ = 0;
  std::size_t requests_ = 0;
  std::size_t batches_ = 0;
  std::size_t delayed_ = 0;
  Duration longest_wait_{};
};

constexpr QueueOptions kLingering{.max_wait = 2ms, .linger = true};

std::function<Duration()> even_gaps(int per_second) {
  return [=] { return Duration(1s) / per_second; };
}

std::function<Duration()> random_gaps(int per_second) {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): so that runs are alike
  return [random = std::mt19937(1), seconds = std::exponential_distribution<>(per_second)]() mutable {
    return std::chrono::duration_cast<Duration>(std::chrono::duration<double>(seconds(random)));
  };
}

Simulation stream(const QueueOptions& options, const std::function<Duration()>& gaps) {
  Simulation simulation(options);
  simulation.offer(2000, gaps);
  simulation.run();
  return simulation;
}

TEST(QueueLinger, IsOffByDefault) {
  const Simulation plain = stream({.max_wait = 2ms}, even_gaps(3000));
  EXPECT_EQ(plain.mean_batch(), 1);
  EXPECT_EQ(plain.delayed(), 0);
}

TEST(QueueLinger, ASteadyStreamFillsLanesWithinMaxWait) {
  for (const auto& [gaps, least] :
       {std::pair(even_gaps(4000), 7.5), {even_gaps(2000), 3.9}, {random_gaps(4000), 6}, {even_gaps(12000), 7.5}}) {
    const Simulation steady = stream(kLingering, gaps);
    EXPECT_GE(steady.mean_batch(), least);
    EXPECT_LE(steady.longest_wait(), kLingering.max_wait);
  }
}

TEST(QueueLinger, ArrivalsThatCannotFillLanesAreNotDelayed) {
  for (const auto& gaps : {even_gaps(100), random_gaps(100), even_gaps(1400)}) {
    EXPECT_EQ(stream(kLingering, gaps).delayed(), 0);
  }
  EXPECT_EQ(stream({.max_wait = 0us, .linger = true}, even_gaps(3000)).delayed(), 0);
}

TEST(QueueLinger, AFewCallersWhoAwaitEachAnswerLoseUnderFivePercent) {
  for (const std::chrono::microseconds max_wait : {250us, 2000us, 50'000us, std::chrono::microseconds::max()}) {
    for (int callers = 1; callers < 8; ++callers) {
      const auto time_with = [&](bool linger) {
        Simulation simulation({.max_wait = max_wait, .linger = linger});
        simulation.offer_in_turn(callers, 500 * callers);
        simulation.run();
        return simulation.elapsed();
      };
      EXPECT_LT(time_with(true), time_with(false) * 1.05) << callers << " callers, " << max_wait.count() << " µs";
    }
  }
}

TEST(QueueLinger, AStreamIsNoticedAfterASingleCaller) {
  Simulation simulation(kLingering);
  simulation.offer_in_turn(1, 4000);
  simulation.run();
  simulation.offer(24000, even_gaps(3000), simulation.elapsed());
  simulation.run();
  EXPECT_GT(simulation.delayed(), 15000);
}

TEST(QueueLinger, ALoneRequestAfterAStreamIsNotDelayed) {
  Simulation simulation = stream(kLingering, even_gaps(4000));
  const std::size_t before = simulation.delayed();
  simulation.offer(5, even_gaps(100), simulation.elapsed() + 10ms);
  simulation.run();
  EXPECT_EQ(simulation.delayed(), before);
}

// As in a busy event loop that signs by itself with a large key: 3 ms for that, and 0.5 ms for the rest of a handshake.
TEST(QueueLinger, TheTimeThatACallerComputesIsNoGapAndKindsAreApart) {
  const auto request = detail::QueueAccess::state(cube_request(2));
  const auto other = detail::QueueAccess::state(rsa::sign_request(SeededKey(1024).key(), rsa::Pss{}, ""));
  detail::Backlog backlog(kLingering);
  Instant now = Simulation::kStart;
  for (int i = 0; i < 9; ++i, now += 500us) {
    EXPECT_FALSE(backlog.expects_company(request->kind(), now));
    backlog.begin_alone(request->kind(), *request, now);
    backlog.end_alone(request->kind(), now += 3ms);
  }
  EXPECT_TRUE(backlog.expects_company(request->kind(), now));
  EXPECT_FALSE(backlog.expects_company(other->kind(), now));
  EXPECT_FALSE(backlog.expects_company(request->kind(), now + 1s));
}

// As on a core that other programs share: the server runs in short turns, and so does the worker.
TEST(QueueLinger, AWorkerThatComesLateDoesNotEndIt) {
  const auto request = detail::QueueAccess::state(cube_request(2));
  detail::Backlog backlog(kLingering);
  Instant now = Simulation::kStart;
  for (int turn = 0; turn < 20; ++turn) {
    const detail::Entry entry{.request = request, .submission = nullptr};
    for (int i = 0; i < 7; ++i) {
      detail::Entries one = {entry};
      backlog.add(request->kind(), one, now += 200us);
    }
    EXPECT_EQ(backlog.lingers(entry, now), turn > 0) << turn;
    now += 10ms;
    backlog.take(*backlog.next(now, Activity::idle, 8, [](const auto& line) { return line.size(); }), now,
                 Activity::idle);
  }
}

// With real threads, and a max_wait that nobody lives to see.
TEST(QueueLinger, NoRequestIsLeftWaiting) {
  Queue queue(cpu_engine(2), {.max_wait = kNever, .linger = true});
  for (std::uint32_t n = 0; n < 50; ++n) EXPECT_TRUE(is_cube(queue.submit(cube_request(n)).get(), n));
  std::vector<Future> futures;
  for (std::uint32_t n = 0; n < 101; ++n) futures.push_back(queue.submit(cube_request(n)));
  for (std::uint32_t n = 0; n < 101; ++n) EXPECT_TRUE(futures[n].wait_for(1min) && is_cube(futures[n].get(), n));
}

// Looking at every line for every batch would make the time quadratic in the number of custom methods.
TEST(QueueBacklog, ChoosingABatchLooksAtAFewLinesHoweverManyWait) {
  detail::Backlog backlog({.max_wait = kNever});
  const auto request = detail::QueueAccess::state(cube_request(2));
  constexpr std::size_t kLines = 3000;
  for (std::size_t method = 0; method < kLines; ++method) {
    detail::Entries one = {{.request = request, .submission = nullptr}};
    backlog.add({.call = typeid(void), .size_class = 32, .method = method}, one, Simulation::kStart);
  }
  std::size_t looks = 0;
  for (std::size_t method = 0; method < kLines; ++method) {
    const auto next = backlog.next(Simulation::kStart, Activity::idle, 8, [&](const auto&) { return ++looks, 1U; });
    ASSERT_EQ(next->line->kind.method, method);
    backlog.take(*next, Simulation::kStart, Activity::idle);
  }
  EXPECT_TRUE(backlog.empty());
  EXPECT_LE(looks, 32 * kLines);
}

}  // namespace
}  // namespace gpucrypt::test
