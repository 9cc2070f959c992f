#pragma once

#include <atomic>
#include <cstddef>
#include <functional>

namespace gpucrypt {

/// Host threads that start on first need. Any number of callers may use the pool at once, also from inside a loop
/// body, and so may the child of a fork, which gets threads of its own.
class ThreadPool {
 public:
  /// `threads` counts the caller, who always takes part.
  explicit ThreadPool(unsigned threads) : threads_(threads) {}
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  [[nodiscard]] unsigned threads() const { return threads_; }

  /// Calls body(begin, end) for each piece of [0, count), and waits. Pieces are `grain` long but for the last.
  /// If a body throws, pieces that have not begun are dropped and the first exception is thrown here.
  void for_pieces(std::size_t count, std::size_t grain, const std::function<void(std::size_t, std::size_t)>& body);

  /// The same, with body(index) for each index.
  template <class Body>
  void for_each(std::size_t count, std::size_t grain, const Body& body) {
    for_pieces(count, grain, [&](std::size_t begin, std::size_t end) {
      for (std::size_t index = begin; index < end; ++index) body(index);
    });
  }

 private:
  class Workers;
  Workers& workers();

  unsigned threads_;
  std::atomic<Workers*> workers_ = nullptr;
};

}  // namespace gpucrypt
