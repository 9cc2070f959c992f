// Keeping a file up to date with the counters.
#pragma once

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

  /// Starts a thread that writes the file each second, if its text has changed.
  void start();
  /// Ends that thread, and writes what has changed since.
  void finish() noexcept;

 private:
  void update() noexcept;

  std::string path_;
  std::function<std::string()> report_;
  std::string written_;
  bool warned_ = false;

  std::mutex mutex_;
  std::condition_variable finished_changed_;
  bool finished_ = false;
  std::thread writer_;
};

}  // namespace gpucrypt::provider
