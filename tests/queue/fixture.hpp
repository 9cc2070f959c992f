// What the queue's tests share. None of them depends on how long anything takes: a wrong queue hangs or miscounts.
#pragma once

#include <gtest/gtest.h>

#include <atomic>
#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "gpucrypt/queue.hpp"

namespace gpucrypt::test {

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
inline constexpr bool kSanitized = true;
#else
inline constexpr bool kSanitized = false;
#endif

/// A max_wait that no test lives to see.
inline constexpr std::chrono::hours kNever{24};

inline Engine cpu_engine(unsigned threads) { return Engine({.backend = Backend::cpu, .threads = threads}); }

/// n^3 mod a prime of 32 bits, which takes next to no time.
Request cube_request(std::uint32_t n);
bool is_cube(const Result& result, std::uint32_t n);

/// False if it is still not so after four minutes, in which even a crowded machine translates and emulates a kernel.
bool eventually(const std::function<bool()>& condition);

/// Runs `body` in a forked child, which ends with exit(). Whether it returned true and the child ended well.
bool holds_in_child(const std::function<bool()>& body);

/// Keeps one of a queue's threads inside a batch, so that the queue is not idle. It takes one place of the capacity.
class Obstacle {
 public:
  explicit Obstacle(Queue& queue);
  Obstacle(const Obstacle&) = delete;
  Obstacle& operator=(const Obstacle&) = delete;
  ~Obstacle() { lift(); }

  void lift() { *lifted_ = true; }
  [[nodiscard]] const Future& future() const { return future_; }

 private:
  std::shared_ptr<std::atomic<bool>> lifted_ = std::make_shared<std::atomic<bool>>(false);
  Future future_;
};

/// Collects what an engine logs.
class Log {
 public:
  std::function<void(std::string_view)> hook();
  [[nodiscard]] std::string text() const;

 private:
  mutable std::mutex mutex_;
  std::string text_;
};

}  // namespace gpucrypt::test
