#include "base/watcher.hpp"

#include <utility>

namespace gpucrypt {
namespace {

thread_local Watcher* this_threads_watcher = nullptr;

}  // namespace

Watching::Watching(Watcher* watcher) noexcept : before_(std::exchange(this_threads_watcher, watcher)) {}

Watching::~Watching() { this_threads_watcher = before_; }

bool is_watched() noexcept { return this_threads_watcher != nullptr; }

void poll_watcher() {
  if (Watcher* watcher = this_threads_watcher) watcher->poll();
}

void report_progress(std::size_t done, std::size_t total) {
  if (Watcher* watcher = this_threads_watcher) watcher->progress(done, total);
}

}  // namespace gpucrypt
