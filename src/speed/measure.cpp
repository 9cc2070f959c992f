#include "speed/measure.hpp"

#include <algorithm>
#include <bit>
#include <ctime>
#include <future>
#include <utility>

namespace gpucrypt::speed {
namespace {

constexpr std::size_t kItemsPerThread = 8;  // fills the SIMD lanes
constexpr std::size_t kLargestBatch = 1 << 20;
constexpr double kCpuRoundSeconds = 0.02;
constexpr double kGpuRoundSeconds = 0.15;
constexpr double kCheckSeconds = 2;
constexpr std::size_t kFewestRounds = 3;

double now(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

double seconds_of(const std::function<void()>& work, clockid_t clock) {
  const double start = now(clock);
  work();
  return std::max(now(clock) - start, 1e-9);
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

// One side of the comparison. Each round repeats its work often enough to last about kCpuRoundSeconds.
class Contender {
 public:
  /// work(repeats) does `items` items that many times.
  Contender(std::function<void(std::size_t)> work, std::size_t items, clockid_t clock)
      : work_(std::move(work)), items_(items), clock_(clock) {
    while (time_once() < kCpuRoundSeconds / 2) repeats_ *= 2;
  }

  double run_round() { return rates_.emplace_back(static_cast<double>(items_ * repeats_) / time_once()); }
  [[nodiscard]] double rate() const { return median(rates_); }

 private:
  double time_once() {
    return seconds_of([&] { work_(repeats_); }, clock_);
  }

  std::function<void(std::size_t)> work_;
  std::size_t items_;
  clockid_t clock_;
  std::size_t repeats_ = 1;
  std::vector<double> rates_;
};

Contender peer_contender(const Peer& peer, std::size_t batch, unsigned threads, clockid_t clock) {
  std::vector<std::function<void(std::size_t)>> workers(threads);
  std::ranges::generate(workers, peer.make_worker);
  const auto work = [workers, batch](std::size_t repeats) {
    const auto share = [&](std::size_t thread) {
      for (std::size_t i = 0; i < repeats; ++i) workers[thread]((thread * repeats + i) % batch);
    };
    std::vector<std::future<void>> others;
    for (std::size_t thread = 1; thread < workers.size(); ++thread)
      others.push_back(std::async(std::launch::async, share, thread));
    share(0);
    for (std::future<void>& other : others) other.get();
  };
  work(1);  // whatever the peer sets up on first use
  return {work, threads * peer.items_per_call, clock};
}

// Visits the items at ever finer strides, so that those checked in time are spread over the batch.
bool results_are_right(const Trial& trial, std::size_t batch) {
  const double deadline = now(CLOCK_THREAD_CPUTIME_ID) + kCheckSeconds;
  if (!trial.is_right(0) || !trial.is_right(batch - 1)) return false;
  for (std::size_t stride = std::bit_floor(batch); stride > 0 && now(CLOCK_THREAD_CPUTIME_ID) < deadline; stride /= 2) {
    for (std::size_t item = stride; item < batch; item += 2 * stride) {
      if (!trial.is_right(item)) return false;
    }
  }
  return true;
}

}  // namespace

Measurement measure(const Engine& engine, const MakeTrial& make_trial, const MeasureOptions& options) {
  const EngineInfo info = engine.info();
  const bool has_gpu = info.cuda_problem.empty();
  const clockid_t clock = info.threads == 1 && !has_gpu ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_MONOTONIC;

  Measurement measured{.batch = options.batch != 0 ? options.batch : kItemsPerThread * info.threads};
  std::unique_ptr<Trial> trial;
  for (;; measured.batch *= has_gpu ? 4 : 2) {
    trial = make_trial(engine, measured.batch);
    trial->run();  // first-use tests, buffers and threads
    if (options.batch != 0 || 2 * measured.batch > kLargestBatch) break;
    if (seconds_of([&] { trial->run(); }, clock) >= (has_gpu ? kGpuRoundSeconds : kCpuRoundSeconds)) break;
  }

  const Counters before = engine.counters();
  const auto run_batches = [&](std::size_t repeats) {
    for (std::size_t i = 0; i < repeats; ++i) trial->run();
  };
  Contender ours(run_batches, measured.batch, clock);
  const std::vector<Peer> peers = trial->peers();
  std::vector<Contender> theirs;
  theirs.reserve(peers.size());
  for (const Peer& peer : peers) theirs.push_back(peer_contender(peer, measured.batch, info.threads, clock));

  std::vector<std::vector<double>> ratios(peers.size());
  const double deadline = now(clock) + options.seconds;
  for (std::size_t round = 0; round < kFewestRounds || now(clock) < deadline; ++round) {
    const double rate = ours.run_round();
    for (std::size_t i = 0; i < peers.size(); ++i) ratios[i].push_back(rate / theirs[i].run_round());
  }

  const Counters after = engine.counters();
  const auto on_gpu = static_cast<double>(after.cuda_items - before.cuda_items);
  measured.backend = on_gpu > 0 ? "cuda" : after.reference_items > before.reference_items ? "reference" : "cpu";
  measured.rate = ours.rate();
  if (on_gpu > 0) measured.kernel_rate = on_gpu / (after.cuda_kernel_seconds - before.cuda_kernel_seconds);
  for (std::size_t i = 0; i < peers.size(); ++i)
    measured.peers.push_back({peers[i].name, theirs[i].rate(), median(ratios[i])});
  measured.right = results_are_right(*trial, measured.batch);
  return measured;
}

}  // namespace gpucrypt::speed
