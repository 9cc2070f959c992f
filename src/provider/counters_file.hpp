// Keeping a file up to date with the counters.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

namespace gpucrypt::provider {

class CountersFile {
 public:
  /// %p in the path becomes the process's number. `report` gives the file's text, and is called from any thread.
  CountersFile(std::string path, std::function<std::string()> report);
  CountersFile(const CountersFile&) = delete;
  CountersFile& operator=(const CountersFile&) = delete;
  ~CountersFile() { finish(); }

  /// Sees to it that the file is written within a second, by a thread that ends when nothing changes. In a process that
  /// may start none, the caller writes it, at most once a second.
  void note_change() noexcept;
  /// Ends that thread, and writes what has changed since.
  void finish() noexcept;

 private:
  void keep_writing() noexcept;
  /// Whether the text had changed.
  bool update() noexcept;

  std::string path_;
  std::function<std::string()> report_;
  std::atomic<bool> write_is_due_ = false;  // the writer is yet to read the counters

  std::mutex mutex_;  // guards the rest
  std::string written_;
  bool warned_ = false;
  std::condition_variable finished_changed_;
  bool finished_ = false;
  bool writer_runs_ = false;
  std::chrono::steady_clock::time_point next_start_{};
  std::thread writer_;
};

}  // namespace gpucrypt::provider
