#include "provider/counters_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <system_error>
#include <utility>

#include "base/signals_blocked.hpp"
#include "provider/settings.hpp"

namespace gpucrypt::provider {
namespace {

constexpr std::chrono::seconds kWriteInterval{1};

// A reader sees the old text or the new, never a part.
void replace_file(const std::string& path, const std::string& text) {
  std::string draft = path + ".XXXXXX";
  const int fd = mkostemp(draft.data(), O_CLOEXEC);
  const bool replaced = fd >= 0 && fchmod(fd, 0644) == 0 && write(fd, text.data(), text.size()) == std::ssize(text) &&
                        std::rename(draft.c_str(), path.c_str()) == 0;
  const int cause = errno;
  if (fd >= 0) close(fd);
  if (replaced) return;
  if (fd >= 0) unlink(draft.c_str());
  throw std::system_error(cause, std::generic_category(), "cannot write the counters to " + path);
}

}  // namespace

CountersFile::CountersFile(std::string path, std::function<std::string()> report)
    : path_(std::move(path)), report_(std::move(report)), written_(report_()) {
  for (std::size_t at = 0; (at = path_.find("%p", at)) != std::string::npos;) {
    path_.replace(at, 2, std::to_string(getpid()));
  }
}

void CountersFile::note_change() noexcept {
  if (path_.empty() || write_is_due_) return;
  const std::scoped_lock lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  if (finished_ || now < next_start_) return;
  try {
    if (!writer_runs_) {
      if (writer_.joinable()) writer_.join();
      const SignalsBlocked blocked;
      writer_ = std::thread(&CountersFile::keep_writing, this);
    }
    writer_runs_ = write_is_due_ = true;
  } catch (const std::exception&) {
    next_start_ = now + kWriteInterval;
    update();
  }
}

// A thread that stayed would keep the process alive after its own threads have ended.
void CountersFile::keep_writing() noexcept {
  std::unique_lock lock(mutex_);
  do {
    finished_changed_.wait_for(lock, kWriteInterval, [&] { return finished_; });
    write_is_due_ = false;
  } while (update());
  writer_runs_ = false;
}

// The writer may be the process's last thread, and then it is the one that calls exit().
void CountersFile::finish() noexcept {
  std::unique_lock lock(mutex_);
  finished_ = true;
  if (!path_.empty()) update();
  lock.unlock();
  finished_changed_.notify_one();
  if (writer_.joinable()) writer_.get_id() == std::this_thread::get_id() ? writer_.detach() : writer_.join();
}

bool CountersFile::update() noexcept {
  try {
    std::string text = report_();
    if (text == written_) return false;
    replace_file(path_, text);
    written_ = std::move(text);
    return true;
  } catch (const std::exception& error) {
    if (!std::exchange(warned_, true)) warn(error.what());
    return false;
  }
}

}  // namespace gpucrypt::provider
