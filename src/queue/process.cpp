#include "queue/process.hpp"

#include <openssl/crypto.h>
#include <pthread.h>

#include <chrono>
#include <cstdlib>

namespace gpucrypt::detail {
namespace {

// Bounded, since a device may hang.
constexpr std::chrono::seconds kExitWaitForBatches{10};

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
  const auto deadline = std::chrono::steady_clock::now() + exit_wait_for_requests;
  while (unfinished_ != 0 && std::chrono::steady_clock::now() < deadline) {
    changed_.wait_for(lock, std::chrono::milliseconds(1));
  }
  stopped_ = true;
  changed_.wait_for(lock, kExitWaitForBatches, [&] { return computing_ == 0; });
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
