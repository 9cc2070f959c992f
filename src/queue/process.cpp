#include "queue/process.hpp"

#include <pthread.h>

namespace gpucrypt::detail {

Process*& Process::instance() {
  static Process* process = [] {
    pthread_atfork([] { current().pause(); }, [] { current().resume(); }, [] { instance() = new Process(instance()); });
    return new Process(nullptr);
  }();
  return process;
}

Process& Process::current() { return *instance(); }

void Process::pause() {
  std::unique_lock lock(mutex_);
  ++pauses_;
  changed_.wait(lock, [&] { return computing_ == 0; });
}

void Process::resume() {
  const std::scoped_lock lock(mutex_);
  --pauses_;
  changed_.notify_all();
}

Process::Computing::Computing() {
  std::unique_lock lock(process_.mutex_);
  process_.changed_.wait(lock, [&] { return process_.pauses_ == 0; });
  ++process_.computing_;
}

Process::Computing::~Computing() {
  const std::scoped_lock lock(process_.mutex_);
  if (--process_.computing_ == 0) process_.changed_.notify_all();
}

}  // namespace gpucrypt::detail
