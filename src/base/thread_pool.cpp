#include "base/thread_pool.hpp"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "base/signals_blocked.hpp"
#include "base/watcher.hpp"

namespace gpucrypt {
namespace {

// One call of for_pieces. It lives on its caller's stack.
struct Loop {
  std::size_t count;
  std::size_t grain;
  const std::function<void(std::size_t, std::size_t)>* body;
  std::atomic<std::size_t> next = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr error{};
  unsigned helpers = 0;  // workers now inside; guarded by the workers' mutex
  bool watched = is_watched();

  void drain() noexcept {
    attempt([&] {
      for (std::size_t begin = next.fetch_add(grain); begin < count && !failed; begin = next.fetch_add(grain)) {
        if (watched) poll_watcher();
        (*body)(begin, std::min(count, begin + grain));
      }
    });
  }

  template <class Action>
  void attempt(const Action& action) noexcept {
    try {
      action();
    } catch (...) {
      if (!failed.exchange(true)) error = std::current_exception();
    }
  }
};

// Stops a helper in the middle of its piece. The loop has its exception by then, so this one goes no further.
class HelpersWatcher final : public Watcher {
 public:
  explicit HelpersWatcher(const Loop& loop) : loop_(loop) {}
  void poll() override {
    if (loop_.failed) throw std::exception();
  }

 private:
  const Loop& loop_;
};

void help_with(Loop& loop) {
  HelpersWatcher watcher(loop);
  const Watching watching(loop.watched ? &watcher : nullptr);
  loop.drain();
}

}  // namespace

// Of one process.
class ThreadPool::Workers {
 public:
  explicit Workers(unsigned count) {
    const SignalsBlocked blocked;
    threads_.reserve(count);
    try {
      while (threads_.size() < count) threads_.emplace_back([this] { work(); });
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer threads still finish every loop
    }
  }
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers() {
    {
      const std::scoped_lock lock(mutex_);
      stopping_ = true;
    }
    work_arrived_.notify_all();
    for (std::thread& thread : threads_) thread.join();
  }

  [[nodiscard]] bool belongs_to_this_process() const { return process_ == getpid(); }

  void run(Loop& loop) {
    std::unique_lock lock(mutex_);
    open_loops_.push_back(&loop);
    lock.unlock();
    work_arrived_.notify_all();
    loop.drain();
    lock.lock();
    std::erase(open_loops_, &loop);
    const auto all_left = [&] { return loop.helpers == 0; };
    while (loop.watched && !loop.failed && !helper_left_.wait_for(lock, kTimeBetweenPolls, all_left)) {
      lock.unlock();
      loop.attempt(poll_watcher);
      lock.lock();
    }
    helper_left_.wait(lock, all_left);
  }

 private:
  static constexpr std::chrono::milliseconds kTimeBetweenPolls{20};

  void work() {
    std::unique_lock lock(mutex_);
    while (true) {
      work_arrived_.wait(lock, [&] { return stopping_ || !open_loops_.empty(); });
      if (stopping_) return;
      Loop& loop = *open_loops_.front();
      ++loop.helpers;
      lock.unlock();
      help_with(loop);
      lock.lock();
      std::erase(open_loops_, &loop);
      if (--loop.helpers == 0) helper_left_.notify_all();
    }
  }

  pid_t process_ = getpid();
  std::mutex mutex_;
  std::condition_variable work_arrived_;
  std::condition_variable helper_left_;
  std::vector<Loop*> open_loops_;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

// Workers inherited through fork() have no threads to join and may have their mutex locked, so they are abandoned.
ThreadPool::~ThreadPool() {
  const Workers* workers = workers_.load();
  if (workers != nullptr && workers->belongs_to_this_process()) delete workers;
}

ThreadPool::Workers& ThreadPool::workers() {
  Workers* current = workers_.load();
  if (current != nullptr && current->belongs_to_this_process()) return *current;
  auto fresh = std::make_unique<Workers>(threads_ - 1);
  return workers_.compare_exchange_strong(current, fresh.get()) ? *fresh.release() : *current;
}

void ThreadPool::for_pieces(std::size_t count, std::size_t grain,
                            const std::function<void(std::size_t, std::size_t)>& body) {
  grain = std::max<std::size_t>(grain, 1);
  if (threads_ <= 1 || count <= grain) {
    for (std::size_t begin = 0; begin < count; begin += grain) {
      poll_watcher();
      body(begin, std::min(count, begin + grain));
    }
    return;
  }
  Loop loop{.count = count, .grain = grain, .body = &body};
  workers().run(loop);
  if (loop.error) std::rethrow_exception(loop.error);
}

}  // namespace gpucrypt
