#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <mutex>
#include <utility>

namespace gpucrypt::cuda {

/// How large a workspace may be on a device that other programs use too. It shrinks when CUDA refuses memory, and is
/// set afresh after a pause, which doubles while the shortage lasts. Times are in seconds. Thread-safe.
class MemoryBudget {
 public:
  static constexpr double kShortestPause = 0.01;
  static constexpr double kLongestPause = 10;

  explicit MemoryBudget(std::size_t limit) : limit_(limit), bytes_(limit) {}

  [[nodiscard]] std::size_t limit() const { return limit_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  /// True at first, and then once after each pause while the budget is below its limit. Answer it with set().
  bool claim_review(double now) {
    const std::scoped_lock lock(mutex_);
    if (ever_reviewed_ && (bytes_ == limit_ || now < paused_at_ + pause_)) return false;
    if (std::exchange(ever_reviewed_, true)) pause_ = std::min(2 * pause_, kLongestPause);
    paused_at_ = now;
    shrunk_ = false;
    return true;
  }

  void set(std::size_t bytes) { bytes_ = std::min(bytes, limit_); }

  /// To `bytes`, and at least by half. Returns whether this is the first time since a review.
  bool shrink(std::size_t bytes, double now) {
    const std::scoped_lock lock(mutex_);
    bytes_ = std::min(bytes, bytes_ / 2);
    if (now > paused_at_ + 2 * kLongestPause) pause_ = kShortestPause;  // the last shortage is over
    paused_at_ = now;
    return !std::exchange(shrunk_, true);
  }

 private:
  std::size_t limit_;
  std::atomic<std::size_t> bytes_;

  std::mutex mutex_;
  bool ever_reviewed_ = false;
  bool shrunk_ = false;
  double paused_at_ = 0;
  double pause_ = kShortestPause;
};

}  // namespace gpucrypt::cuda
