// How a caller follows a long call, and gives it up.
#pragma once

#include <cstddef>

namespace gpucrypt {

/// Is called only on the thread that installed it.
///
/// Either function may throw to abandon the call, which then wipes and frees what it holds and passes the exception on.
/// That must not be an Error, which the engine could take for a device's failure. A GPU finishes the pieces under way.
/// Neither may compute with an engine, whose workspaces the call may hold.
class Watcher {
 public:
  Watcher() = default;
  Watcher(const Watcher&) = delete;
  Watcher& operator=(const Watcher&) = delete;
  virtual ~Watcher() = default;

  /// Comes several times a second, and may come every microsecond.
  virtual void poll() = 0;
  virtual void progress(std::size_t /*done*/, std::size_t /*total*/) {}
};

/// Makes `watcher` this thread's for a scope. Null suspends watching, for work that is done once and under a lock.
class Watching {
 public:
  explicit Watching(Watcher* watcher) noexcept;
  Watching(const Watching&) = delete;
  Watching& operator=(const Watching&) = delete;
  ~Watching();

 private:
  Watcher* before_;
};

[[nodiscard]] bool is_watched() noexcept;

/// For a loop that may take long. A ThreadPool does this before each piece. On a thread that helps a watched caller, it
/// throws once that has given up.
void poll_watcher();

/// The same for a loop whose steps are too short to poll at each.
inline void poll_watcher_at(std::size_t step) {
  if (step % 64 == 63) poll_watcher();
}

/// Tells the watcher how much of the whole call is done, in any unit. Call it on the caller's own thread.
void report_progress(std::size_t done, std::size_t total);

}  // namespace gpucrypt
