// The queue with RSA-2048 signatures, on all the engine's threads and GPUs. scripts/plot-queue-latency runs and plots
// it. Ratios come from short alternating rounds, since on a noisy machine nothing else repeats.
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <barrier>
#include <chrono>
#include <ctime>
#include <fstream>
#include <latch>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "gpucrypt/gpucrypt.hpp"
#include "harness.hpp"
#include "speed/rsa_peers.hpp"

namespace gpucrypt::bench {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

constexpr std::size_t kClientsPerThread = 64;
constexpr std::size_t kRequestsPerClient = 32;  // in a round, so that its start and its end count for little
constexpr int kRounds = 15;
constexpr rsa::Pkcs1Signature kScheme{};
constexpr const char* kMessage = "a message as long as a token's claims might be, give or take";

double seconds_since(Clock::time_point start) { return Seconds(Clock::now() - start).count(); }

template <class Call>
double seconds_of(const Call& call) {
  const Clock::time_point start = Clock::now();
  call();
  return seconds_since(start);
}

double quantile(std::vector<double>& values, double fraction) {
  std::ranges::sort(values);
  return values[static_cast<std::size_t>(fraction * static_cast<double>(values.size() - 1))];
}

// Every signature is held to OpenSSL's.
struct Signer {
  [[nodiscard]] Request request() const { return rsa::sign_request(key, kScheme, kMessage); }
  void check(const Result& result) {
    if (!result.ok() || !std::ranges::equal(result.bytes(), expected)) all_right = false;
  }

  [[nodiscard]] double direct_rate(std::size_t items) const {
    const std::vector<ByteView> messages(items, kMessage);
    Results signatures;
    return static_cast<double>(items) / seconds_of([&] { rsa::sign(engine, key, kScheme, messages, signatures); });
  }
  /// Enough for a direct call to reach its full rate, and to last 0.1 to 0.2 s.
  [[nodiscard]] std::size_t round_items() const {
    std::size_t items = 128;
    while (static_cast<double>(items) < 0.1 * std::max(direct_rate(items), direct_rate(items))) items *= 2;
    return items;
  }

  Engine engine;
  SecretBytes pem = rsa::generate_private_pem(2048);
  rsa::PrivateKey key = rsa::PrivateKey::parse(pem);
  speed::OpensslSignatures openssl{speed::openssl_private_key(pem), kScheme};
  Bytes expected = openssl.sign(kMessage);
  std::atomic<bool> all_right = true;
};

void add_queue_case(const std::string& name, const std::function<void(benchmark::State&, Signer&, Queue&)>& body) {
  const auto run_once = [body](benchmark::State& state) {
    Signer signer;
    Queue queue(signer.engine);
    for ([[maybe_unused]] const auto iteration : state) body(state, signer, queue);
    queue.close();
    const QueueCounters counters = queue.counters();
    state.counters["mean_batch"] = static_cast<double>(counters.accepted) / static_cast<double>(counters.batches);
    state.counters["threads"] = signer.engine.info().threads;
    state.SetLabel(signer.engine.info().cpu_path + (signer.engine.counters().cuda_items != 0 ? " and GPU" : ""));
    check_results(state, 1, [&](std::size_t /*item*/) { return signer.all_right.load(); });
  };
  benchmark::RegisterBenchmark(("queue/" + name).c_str(), run_once)->Iterations(1)->Unit(benchmark::kSecond);
}

void deliver_when_readable(Mailbox& mailbox) {
  pollfd watched{.fd = mailbox.fd(), .events = POLLIN, .revents = 0};
  poll(&watched, 1, -1);
  mailbox.deliver();
}

// One request at a time, from making it to having its result, in turn with OpenSSL on the caller's thread.
void lone_latency(benchmark::State& state, Signer& signer, Queue& queue) {
  Mailbox mailbox;
  const std::vector<std::pair<std::string, std::function<void()>>> ways = {
      {"openssl", [&] { signer.openssl.sign(kMessage); }},
      {"future", [&] { signer.check(queue.submit(signer.request()).get()); }},
      {"mailbox", [&] {
         queue.submit(signer.request(), mailbox, [&](const Result& result) { signer.check(result); });
         deliver_when_readable(mailbox);
       }}};
  std::vector<std::vector<double>> times(ways.size());
  for (int round = 0; round < 500; ++round) {
    for (std::size_t way = 0; way < ways.size(); ++way) {
      std::this_thread::sleep_for(std::chrono::microseconds(500));  // the queue's threads are asleep again
      times[way].push_back(seconds_of(ways[way].second));
    }
  }
  for (std::size_t way = 0; way < ways.size(); ++way) {
    state.counters[ways[way].first + "_us"] = 1e6 * quantile(times[way], 0.5);
    if (way != 0) state.counters[ways[way].first + "_ratio"] = quantile(times[way], 0.5) / quantile(times[0], 0.5);
  }
}

// `round()` has so many signed through the queue.
void compare_with_direct_call(benchmark::State& state, const Signer& signer, std::size_t items,
                              const std::function<void()>& round) {
  std::vector<double> direct_rates;
  std::vector<double> rates;
  std::vector<double> ratios;
  for (int i = 0; i < kRounds; ++i) {
    direct_rates.push_back(signer.direct_rate(items));
    rates.push_back(static_cast<double>(items) / seconds_of(round));
    ratios.push_back(rates.back() / direct_rates.back());
  }
  state.counters["direct_per_second"] = quantile(direct_rates, 0.5);
  state.counters["per_second"] = quantile(rates, 0.5);
  state.counters["ratio"] = quantile(ratios, 0.5);
}

// Each client is a connection of one event loop, and sends its next request when it has an answer.
void event_loop_throughput(benchmark::State& state, Signer& signer, Queue& queue) {
  const std::size_t clients = std::max(kClientsPerThread * signer.engine.info().threads, signer.round_items() / 16);
  const std::size_t items = kRequestsPerClient * clients;
  Mailbox mailbox;
  compare_with_direct_call(state, signer, items, [&] {
    std::size_t sent = 0;
    std::size_t answered = 0;
    while (answered < items) {
      for (; sent < std::min(items, answered + clients); ++sent) {
        queue.submit(signer.request(), mailbox, [&](const Result& result) {
          signer.check(result);
          ++answered;
        });
      }
      deliver_when_readable(mailbox);
    }
  });
  state.counters["clients"] = static_cast<double>(clients);
}

// Each client is a thread that waits on a future.
void thread_throughput(benchmark::State& state, Signer& signer, Queue& queue) {
  const std::size_t clients = kClientsPerThread * signer.engine.info().threads;
  const std::size_t items = std::max(kRequestsPerClient * clients, signer.round_items());
  std::atomic<std::size_t> sent = 0;
  std::barrier gate(static_cast<std::ptrdiff_t>(clients + 1));
  const auto client = [&] {
    for (int round = 0; round < kRounds; ++round) {
      gate.arrive_and_wait();
      while (sent++ < items) signer.check(queue.submit(signer.request()).get());
      gate.arrive_and_wait();
    }
  };
  std::vector<std::jthread> threads(clients);
  for (std::jthread& thread : threads) thread = std::jthread(client);
  compare_with_direct_call(state, signer, items, [&] {
    sent = 0;
    gate.arrive_and_wait();
    gate.arrive_and_wait();
  });
  state.counters["clients"] = static_cast<double>(clients);
}

// Requests arrive at random, at a fixed mean rate, whether or not earlier ones are answered. A latency runs from when
// its request was due, so a generator that falls behind hides nothing.
void latency_under_load(benchmark::State& state, Signer& signer, Queue& queue, double share_of_direct_rate) {
  static const double direct_rate = [&] {
    const std::size_t items = signer.round_items();
    std::vector<double> rates(kRounds);
    for (double& rate : rates) rate = signer.direct_rate(items);
    return quantile(rates, 0.5);
  }();
  const double rate = share_of_direct_rate * direct_rate;
  std::vector<double> latencies(static_cast<std::size_t>(2 * rate));
  std::latch answered(std::ssize(latencies));
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): so that runs are alike
  std::exponential_distribution<double> gap(rate);
  const Clock::time_point start = Clock::now();
  Clock::time_point due = start;
  for (double& latency : latencies) {
    due += std::chrono::duration_cast<Clock::duration>(Seconds(gap(random)));
    std::this_thread::sleep_until(due);
    queue.submit(signer.request(), [&, due, slot = &latency](const Result& result) {
      *slot = seconds_since(due);
      signer.check(result);
      answered.count_down();
    });
  }
  answered.wait();
  state.counters["per_second"] = static_cast<double>(latencies.size()) / seconds_since(start);
  queue.close();
  state.counters["offered"] = rate;
  state.counters["direct_per_second"] = direct_rate;
  state.counters["p50_ms"] = 1e3 * quantile(latencies, 0.5);
  state.counters["p99_ms"] = 1e3 * quantile(latencies, 0.99);
}

// What the queue adds to each request, from powers that take next to no time. It limits what a GPU can be fed.
void overhead(benchmark::State& state, Signer& signer, Queue& queue) {
  constexpr std::size_t kItems = 50'000;
  const Bytes base = {2};
  const modexp::Exponent exponent(Bytes{3});
  const modexp::Modulus modulus(Bytes{101});
  const std::vector<ByteView> bases(kItems, base);
  const auto processor_seconds_of = [](const auto& call) {
    const std::clock_t start = std::clock();
    call();
    return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  };
  std::vector<double> extra(kRounds);
  for (double& seconds : extra) {
    seconds = processor_seconds_of([&] {
      std::vector<Future> futures(kItems);
      for (Future& future : futures) future = queue.submit(modexp::power_request(base, exponent, modulus));
      for (const Future& future : futures) signer.all_right = signer.all_right && future.get().bytes()[0] == 8;
    });
    seconds -= processor_seconds_of([&] { return modexp::power(signer.engine, bases, exponent, modulus); });
  }
  state.counters["cpu_us_per_request"] = 1e6 * quantile(extra, 0.5) / kItems;
}

double resident_megabytes() {
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * getpagesize() / 1e6;
}

// One request in 16 signs, and the others verify, so that a million do not take minutes.
void memory_over_a_million(benchmark::State& state, Signer& signer, Queue& queue) {
  std::vector<Future> futures(1024);
  for (std::size_t n = 1; n <= 1'000'000; ++n) {
    Future& future = futures[n % futures.size()];
    if (n > futures.size() && !future.get().ok()) signer.all_right = false;
    future =
        queue.submit(n % 16 == 0 ? signer.request()
                                 : rsa::verify_request(signer.key.public_key(), kScheme, kMessage, signer.expected));
    if (n == 100'000 || n == 1'000'000) state.counters["mb_after_" + std::to_string(n)] = resident_megabytes();
  }
}

}  // namespace

void register_benchmarks() {
  add_queue_case("lone/cpu", lone_latency);
  add_queue_case("throughput/event-loop", event_loop_throughput);
  add_queue_case("throughput/threads", thread_throughput);
  for (const int percent : {2, 10, 20, 30, 40, 50, 60, 70, 80, 90, 100, 110}) {
    add_queue_case("load/" + std::to_string(percent), [percent](benchmark::State& state, Signer& signer, Queue& queue) {
      latency_under_load(state, signer, queue, percent / 100.0);
    });
  }
  add_queue_case("overhead", overhead);
  add_queue_case("memory", memory_over_a_million);
}

}  // namespace gpucrypt::bench
