// The queues' threads compute at times that the program does not choose, so fork() and exit() must not cut in: a child
// would inherit locks that nobody releases, and exit() tears down libcrypto and CUDA.
#pragma once

#include <condition_variable>
#include <mutex>

namespace gpucrypt::detail {

/// There is one for each process, and it is never freed, so its address tells a child from its parent.
class Process {
 public:
  static Process& current();
  [[nodiscard]] bool is_current() const { return this == &current(); }

  /// While one exists, fork() and exit() wait. Make none inside another, and call no callback meanwhile.
  class Computing {
   public:
    Computing();
    Computing(const Computing&) = delete;
    Computing& operator=(const Computing&) = delete;
    ~Computing();

   private:
    Process& process_ = current();
  };

 private:
  explicit Process(const Process* parent) : parent_(parent) {}

  static Process*& instance();
  void pause();
  void resume();

  [[maybe_unused]] const Process* parent_;  // so that it is no leak
  std::mutex mutex_;
  std::condition_variable changed_;
  unsigned computing_ = 0;
  unsigned pauses_ = 0;
};

}  // namespace gpucrypt::detail
