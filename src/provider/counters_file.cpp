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

#include "provider/settings.hpp"

namespace gpucrypt::provider {
namespace {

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

void CountersFile::start() {
  if (path_.empty()) return;
  writer_ = std::thread([this] {
    std::unique_lock lock(mutex_);
    while (!finished_changed_.wait_for(lock, std::chrono::seconds(1), [&] { return finished_; })) update();
  });
}

void CountersFile::finish() noexcept {
  {
    const std::scoped_lock lock(mutex_);
    finished_ = true;
    if (!path_.empty()) update();
  }
  finished_changed_.notify_one();
  if (writer_.joinable()) writer_.join();
}

void CountersFile::update() noexcept {
  try {
    std::string text = report_();
    if (text == written_) return;
    replace_file(path_, text);
    written_ = std::move(text);
  } catch (const std::exception& error) {
    if (!std::exchange(warned_, true)) warn(error.what());
  }
}

}  // namespace gpucrypt::provider
