// The queue with RSA-2048 signatures, on all the engine's threads and GPUs, for scripts/server-speed and
// scripts/plot-queue-latency. Ratios come from short alternating rounds, since on a noisy machine nothing else repeats.
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <barrier>
#include <chrono>
#include <ctime>
#include <fstream>
#include <latch>
#include <map>
#include <random>
#include <ranges>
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
using Figures = std::map<std::string, double>;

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

template <class Call>
double processor_seconds_of(const Call& call) {
  const std::clock_t start = std::clock();
  call();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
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
    if (counters.batches != 0) {
      state.counters["mean_batch"] = static_cast<double>(counters.accepted) / static_cast<double>(counters.batches);
    }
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

struct PacedRound {
  double cpu_seconds;  // for each request, the sender's included
  double mean_batch;
  double latency;  // the median
};

PacedRound paced_round(Signer& signer, Queue& queue, double rate) {
  std::vector<double> latencies(static_cast<std::size_t>(rate / 4));
  std::atomic<std::size_t> unanswered = latencies.size();
  const std::uint64_t batches_before = queue.counters().batches;
  const double spent = processor_seconds_of([&] {
    Clock::time_point due = Clock::now();
    for (double& latency : latencies) {
      std::this_thread::sleep_until(due += std::chrono::duration_cast<Clock::duration>(Seconds(1 / rate)));
      queue.submit(signer.request(), [&, sent = Clock::now(), slot = &latency](const Result& result) {
        *slot = seconds_since(sent);
        signer.check(result);
        --unanswered;
      });
    }
    while (unanswered != 0) std::this_thread::sleep_for(std::chrono::milliseconds(2));
  });
  const auto count = static_cast<double>(latencies.size());
  return {spent / count, count / static_cast<double>(queue.counters().batches - batches_before),
          quantile(latencies, 0.5)};
}

double openssl_seconds(Signer& signer) {
  constexpr int kCount = 50;
  const auto sign_many = [&] {
    for (int i = 0; i < kCount; ++i) signer.openssl.sign(kMessage);
  };
  return processor_seconds_of(sign_many) / kCount;
}

// Runs `round` several times, and reports the median of each figure that it gives.
void report_medians(benchmark::State& state, int rounds, const std::function<Figures()>& round) {
  std::map<std::string, std::vector<double>> all;
  for (int i = 0; i < rounds; ++i) {
    for (const auto& [name, value] : round()) all[name].push_back(value);
  }
  for (auto& [name, values] : all) state.counters[name] = quantile(values, 0.5);
}

// Evenly paced requests, in turn through a queue that lingers and one that does not.
void paced(benchmark::State& state, Signer& signer, double rate, Seconds max_wait) {
  const auto wait = std::chrono::duration_cast<std::chrono::microseconds>(max_wait);
  Queue lingering(signer.engine, {.max_wait = wait, .linger = true});
  Queue plain(signer.engine, {.max_wait = wait});
  report_medians(state, 7, [&]() -> Figures {
    const PacedRound with = paced_round(signer, lingering, rate);
    const double openssl = openssl_seconds(signer);
    const PacedRound without = paced_round(signer, plain, rate);
    return {{"offered", rate},
            {"max_wait_ms", 1e3 * max_wait.count()},
            {"batch", with.mean_batch},
            {"batch_without", without.mean_batch},
            {"cpu_us", 1e6 * with.cpu_seconds},
            {"cpu_us_without", 1e6 * without.cpu_seconds},
            {"cpu_us_openssl", 1e6 * openssl},
            {"openssl_ratio", openssl / with.cpu_seconds},
            {"latency_us", 1e6 * with.latency},
            {"latency_us_without", 1e6 * without.latency}};
  });
}

// The load that OpenSSL needs one whole core for, whatever the processor, with the time that eight requests take to
// come.
void paced_like_openssl(benchmark::State& state, Signer& signer, Queue& /*queue*/) {
  const double gap = std::min(openssl_seconds(signer), openssl_seconds(signer));
  paced(state, signer, 1 / gap, Seconds(8 * gap));
}

// What lingering costs one caller who waits for each answer, by the wall clock.
void single_caller(benchmark::State& state, Signer& signer, Queue& plain) {
  Queue lingering(signer.engine, {.max_wait = std::chrono::milliseconds(4), .linger = true});
  const auto time_with = [&](Queue& queue) {
    return seconds_of([&] {
      for (int i = 0; i < 100; ++i) signer.check(queue.submit(signer.request()).get());
    });
  };
  report_medians(state, kRounds, [&]() -> Figures { return {{"ratio", time_with(plain) / time_with(lingering)}}; });
}

// The CPU time for each of so many powers that take next to none, 2^3 mod 101, from submitting to having the result.
double tiny_powers(Signer& signer, Queue& queue, std::size_t count, const std::function<Request()>& make) {
  const auto submit_all = [&] {
    std::vector<Future> futures(count);
    for (Future& future : futures) future = queue.submit(make());
    for (const Future& future : futures | std::views::reverse) {
      if (future.get().bytes()[0] != 8) signer.all_right = false;
    }
  };
  return processor_seconds_of(submit_all) / static_cast<double>(count);
}

// What the queue adds to each request. It limits what a GPU can be fed.
void overhead(benchmark::State& state, Signer& signer, Queue& queue) {
  constexpr std::size_t kItems = 10'000;
  const Bytes base = {2};
  const modexp::Exponent exponent(Bytes{3});
  const modexp::Modulus modulus(Bytes{101});
  const std::vector<ByteView> bases(kItems, base);
  const auto make = [&] { return modexp::power_request(base, exponent, modulus); };
  report_medians(state, 2 * kRounds, [&]() -> Figures {
    const double ready_made = tiny_powers(signer, queue, kItems, [request = make()] { return request; });
    const double direct =
        processor_seconds_of([&] { return modexp::power(signer.engine, bases, exponent, modulus); }) / kItems;
    return {{"own_us", 1e6 * (ready_made - direct)},
            {"with_making_us", 1e6 * (tiny_powers(signer, queue, kItems, make) - direct)}};
  });
}

// No two of these requests can share a batch.
void own_methods(benchmark::State& state, Signer& signer, Queue& queue) {
  const modexp::Plan plan = modexp::Method("binary-ltr").plan(Bytes{3});
  const modexp::Modulus modulus(Bytes{101});
  const auto make = [&] { return modexp::power_request(Bytes{2}, Bytes{3}, modulus, {.method = {"own", plan}}); };
  report_medians(state, 3, [&]() -> Figures {
    return {{"us_of_3000", 1e6 * tiny_powers(signer, queue, 3'000, make)},
            {"us_of_30000", 1e6 * tiny_powers(signer, queue, 30'000, make)}};
  });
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
  for (const int rate : {100, 4000}) {
    add_queue_case("paced/" + std::to_string(rate), [rate](benchmark::State& state, Signer& signer, Queue& /*queue*/) {
      paced(state, signer, rate, std::chrono::milliseconds(2));
    });
  }
  add_queue_case("paced/like-openssl", paced_like_openssl);
  add_queue_case("single-caller", single_caller);
  add_queue_case("overhead", overhead);
  add_queue_case("own-methods", own_methods);
  add_queue_case("memory", memory_over_a_million);
}

}  // namespace gpucrypt::bench
