#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "engine/engine_core.hpp"
#include "queue/backlog.hpp"
#include "queue/process.hpp"

namespace gpucrypt::detail {

enum class WhenFull : std::uint8_t { wait, refuse };

/// A queue as one process has it: the backlog, and the threads that take batches from it. Thread-safe.
class Dispatcher : public std::enable_shared_from_this<Dispatcher> {
 public:
  Dispatcher(const Engine& engine, const QueueOptions& options, bool closed);

  /// False if it is refused.
  bool accept(const Request& request, const std::shared_ptr<Submission>& submission, WhenFull when_full);
  [[nodiscard]] bool expects_company(const Request& request) const;
  /// On this thread and on the CPU, so not for Backend::cuda.
  Result compute_now(const Request& request);
  /// Drops the request if it is still waiting.
  void withdraw(Submission& submission) noexcept;
  /// Computes the request on this thread if it is the only one and does not linger, or if this thread is one that would
  /// be waited for.
  void compute_if_idle(Submission& submission);
  void close() noexcept;

  void count_completed(Status status) noexcept;
  void report_callback_exception(const char* what) noexcept;
  [[nodiscard]] QueueCounters counters() const;
  [[nodiscard]] const Process& process() const { return process_; }

 private:
  using Lock = std::unique_lock<std::mutex>;

  /// Threads that take the same sort of batch. They start one by one, as work finds none of them asleep.
  struct Workers {
    Engine engine;
    std::size_t most_threads;
    std::size_t full_batch;
    std::vector<std::thread> threads{};
    std::size_t asleep = 0;
    Instant watched = Instant::max();  // one of them wakes by then
    std::condition_variable called{};
  };

  void require_open() const;
  [[nodiscard]] Activity activity() const;
  [[nodiscard]] std::size_t batch_for(const Workers& workers, const Entries& line) const;
  [[nodiscard]] std::optional<Backlog::Departure> next_for(const Workers& workers, Instant now);
  void start_thread(Workers& workers);
  void call_workers() noexcept;
  void work(Workers& workers) noexcept;
  bool sleep(Lock& lock, Workers& workers, const std::optional<Backlog::Departure>& next) const;
  void retire(Lock& lock, Workers& workers) noexcept;
  void count_gpus(Lock& lock) noexcept;
  void run_batch(Lock& lock, const Workers& workers, Entries batch, Instant now) noexcept;
  void count_batch(const Entries& batch, Instant now) noexcept;
  void set_held(std::size_t held) noexcept;

  Process& process_ = Process::current();
  EngineCore& core_;  // which gpu_workers_ keeps alive
  const QueueOptions options_;

  mutable std::mutex mutex_;
  std::condition_variable room_made_;
  std::condition_variable all_done_;
  Backlog backlog_;
  Workers cpu_workers_;    // each thread computes a small batch by itself
  Workers gpu_workers_;    // each thread takes a line that has grown long enough for a GPU to gain, and waits for that
  Workers& main_workers_;  // the one that takes anything
  std::size_t held_ = 0;   // requests that wait or are being computed
  std::size_t waiting_for_room_ = 0;
  std::size_t running_batches_ = 0;
  std::size_t live_threads_ = 0;  // with those in compute_if_idle()
  std::thread last_retired_;
  Instant threads_refused_until_{};
  bool closed_;
  QueueCounters counters_;

  // On a cache line of their own, since the workers write them while others submit.
  alignas(64) std::atomic<std::uint64_t> completed_ = 0;
  std::atomic<std::uint64_t> abandoned_ = 0;
  std::atomic<std::uint64_t> callback_exceptions_ = 0;
};

}  // namespace gpucrypt::detail
