#include "base/thread_pool.hpp"

#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "base/signals_blocked.hpp"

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

  void drain() noexcept {
    try {
      for (std::size_t begin = next.fetch_add(grain); begin < count && !failed; begin = next.fetch_add(grain)) {
        (*body)(begin, std::min(count, begin + grain));
      }
    } catch (...) {
      if (!failed.exchange(true)) error = std::current_exception();
    }
  }
};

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
    helper_left_.wait(lock, [&] { return loop.helpers == 0; });
  }

 private:
  void work() {
    std::unique_lock lock(mutex_);
    while (true) {
      work_arrived_.wait(lock, [&] { return stopping_ || !open_loops_.empty(); });
      if (stopping_) return;
      Loop& loop = *open_loops_.front();
      ++loop.helpers;
      lock.unlock();
      loop.drain();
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
    for (std::size_t begin = 0; begin < count; begin += grain) body(begin, std::min(count, begin + grain));
    return;
  }
  Loop loop{.count = count, .grain = grain, .body = &body};
  workers().run(loop);
  if (loop.error) std::rethrow_exception(loop.error);
}

}  // namespace gpucrypt
