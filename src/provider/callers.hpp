// What the provider knows of its callers, beyond the times of arrival that the queue sees.
#pragma once

#include <sched.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <thread>

namespace gpucrypt::provider {

/// A caller that cannot pause has a core to compute on, and sleeps if it waits. That pays only while there are more
/// such callers than cores. A server with one thread in each process thus never waits.
class BlockingCallers {
 public:
  /// One of them, for as long as it is inside the provider.
  class Call {
   public:
    explicit Call(BlockingCallers& all) : all_(all) {
      if (++all_.inside_ > all_.cores_) all_.crowded_until_ = Clock::now() + kCrowdedFor;
    }
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;
    ~Call() { --all_.inside_; }

    [[nodiscard]] bool is_crowded() const { return Clock::now() < all_.crowded_until_.load(); }

   private:
    BlockingCallers& all_;
  };

 private:
  using Clock = std::chrono::steady_clock;
  // The count falls to 0 after each batch, and rises again only when a caller loses its core in mid-operation.
  static constexpr std::chrono::milliseconds kCrowdedFor{100};

  static unsigned allowed_cores() {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? static_cast<unsigned>(CPU_COUNT(&allowed))
                                                               : std::thread::hardware_concurrency();
  }

  const unsigned cores_ = allowed_cores();
  std::atomic<unsigned> inside_ = 0;
  std::atomic<Clock::time_point> crowded_until_{};
};

/// A program starts ASYNC jobs in order to have many at once. So they are taken to have company until two in a row have
/// had none, and only from then on do their times of arrival decide.
class FirstJobs {
 public:
  [[nodiscard]] bool expect_company() const { return alone_in_a_row_ < kMostAlone; }

  /// These two frame a job's pause. A job that is never resumed makes only the first call.
  [[nodiscard]] std::uint64_t begin() { return ++begun_; }
  void end(std::uint64_t number) {
    if (expect_company()) alone_in_a_row_ = number == begun_ ? alone_in_a_row_ + 1 : 0;
  }

 private:
  // One would not do: no job comes after the last of a crowd either.
  static constexpr unsigned kMostAlone = 2;

  std::atomic<std::uint64_t> begun_ = 0;
  std::atomic<unsigned> alone_in_a_row_ = 0;  // a lost update only costs another pause
};

}  // namespace gpucrypt::provider
