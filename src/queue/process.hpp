// The queues' threads compute at times that the program does not choose, so fork() and exit() must not cut in: a child
// would inherit locks that nobody releases, and exit() tears down libcrypto and CUDA.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>

namespace gpucrypt::detail {

/// There is one for each process, and it is never freed, so its address tells a child from its parent.
class Process {
 public:
  static Process& current();
  [[nodiscard]] bool is_current() const { return this == &current(); }

  // Of the handlers for exit() and for the start of fork(), the latest runs first. These put ours ahead of a library's.
  static void watch_libcrypto();
  /// Call it once CUDA is in use, and not while computing.
  static void watch_cuda();

  /// Counts queues that hold requests, and batches until their callbacks are done. exit() gives them a moment.
  void count_unfinished(int change) { unfinished_ += change; }

  /// How long that is. It is bounded, since a queue may be fed without end. Only tests change it.
  std::chrono::seconds exit_wait_for_requests{1};

  /// While one exists, fork() and exit() wait. Make none inside another, and call no callback meanwhile.
  class Computing {
   public:
    Computing();
    Computing(const Computing&) = delete;
    Computing& operator=(const Computing&) = delete;
    ~Computing();

    /// False once exit() has stopped waiting.
    [[nodiscard]] bool is_allowed() const { return allowed_; }

   private:
    Process& process_ = current();
    bool allowed_ = false;
  };

 private:
  explicit Process(const Process* parent) : parent_(parent) {}

  static Process*& instance();
  static void add_fork_handlers();
  void pause();
  void resume();
  void stop();

  [[maybe_unused]] const Process* parent_;  // so that it is no leak
  std::mutex mutex_;
  std::condition_variable changed_;
  unsigned computing_ = 0;
  unsigned pauses_ = 0;
  bool stopped_ = false;
  std::atomic<int> unfinished_ = 0;
};

}  // namespace gpucrypt::detail
