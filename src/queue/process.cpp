#include "queue/process.hpp"

#include <openssl/crypto.h>
#include <pthread.h>

#include <chrono>
#include <cstdlib>

namespace gpucrypt::detail {
namespace {

// Bounded, since a device may hang.
constexpr std::chrono::seconds kExitWaitForBatches{10};

// It counts its looks and not the clock, which also runs while the process, and with it the awaited work, is stopped.
void wait_at_most(std::chrono::milliseconds left, std::condition_variable& changed, std::unique_lock<std::mutex>& lock,
                  const auto& is_done) {
  constexpr std::chrono::milliseconds kBetweenLooks{5};
  while (left.count() > 0 && !changed.wait_for(lock, kBetweenLooks, is_done)) left -= kBetweenLooks;
}

}  // namespace

Process*& Process::instance() {
  static Process* process = [] {
    add_fork_handlers();
    return new Process(nullptr);
  }();
  return process;
}

Process& Process::current() { return *instance(); }

void Process::add_fork_handlers() {
  pthread_atfork([] { current().pause(); }, [] { current().resume(); }, [] { instance() = new Process(instance()); });
}

void Process::watch_libcrypto() {
  static std::atomic_flag done;  // no lock, which a child could inherit
  if (done.test_and_set()) return;
  OPENSSL_init_crypto(OPENSSL_INIT_LOAD_CRYPTO_STRINGS, nullptr);  // as its first use would
  std::atexit([] { current().stop(); });
}

void Process::watch_cuda() {
  static std::atomic_flag done;
  if (done.test_and_set()) return;
  add_fork_handlers();
  std::atexit([] { current().stop(); });
}

void Process::stop() {
  std::unique_lock lock(mutex_);
  if (stopped_) return;
  wait_at_most(exit_wait_for_requests, changed_, lock, [&] { return unfinished_ == 0; });
  stopped_ = true;
  wait_at_most(kExitWaitForBatches, changed_, lock, [&] { return computing_ == 0; });
}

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
  allowed_ = !process_.stopped_;
}

Process::Computing::~Computing() {
  const std::scoped_lock lock(process_.mutex_);
  if (--process_.computing_ == 0) process_.changed_.notify_all();
}

}  // namespace gpucrypt::detail
