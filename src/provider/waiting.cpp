#include "provider/waiting.hpp"

#include <openssl/async.h>
#include <poll.h>
#include <sched.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <memory>
#include <new>
#include <optional>
#include <utility>

namespace gpucrypt::provider {
namespace {

// The core on which a worker is waking a job just now, or -1. Only a hint.
std::atomic<int> waking_on_core = -1;

void wake(int fd) {
  waking_on_core = sched_getcpu();
  eventfd_write(fd, 1);
  waking_on_core = -1;
}

// A woken thread often takes the core from the worker that woke it, before the rest of the batch is handed over. Its
// event loop would then go round once for each job, which costs `openssl speed` a tenth of its rate.
void let_worker_finish_waking() {
  if (const int core = waking_on_core; core >= 0 && core == sched_getcpu()) sched_yield();
}

// Wakes one job at a time. The wait context, which for TLS is one connection, owns it, and it owns the request: a job
// whose connection is freed is never resumed, so nothing on that job's stack is ever destroyed.
class Waker {
 public:
  /// Submits the request for the job to pause on. Null, with nothing submitted, if there is no descriptor to spare.
  static Waker* submit(ASYNC_WAIT_CTX* context, Queue& queue, const Request& request) {
    static const char kFirstKey = 0;
    int fd = -1;
    void* known = nullptr;
    // Jobs may share a context. Each of its wakers is the key to the next.
    const void* key = &kFirstKey;
    for (; ASYNC_WAIT_CTX_get_fd(context, key, &fd, &known) == 1; key = known) {
      if (auto* waker = static_cast<Waker*>(known); !waker->ticket_) return waker->take(queue, request);
    }

    // The context learns of a descriptor only if the job is sure to pause, so submitting, which may throw, comes first.
    auto waker = std::make_unique<Waker>();
    if (waker->fd_ < 0) return nullptr;
    waker->take(queue, request);
    const auto destroy = [](ASYNC_WAIT_CTX*, const void*, int, void* data) { delete static_cast<Waker*>(data); };
    if (ASYNC_WAIT_CTX_set_wait_fd(context, key, waker->fd_, waker.get(), destroy) != 1) throw std::bad_alloc();
    return waker.release();
  }

  Waker() = default;
  Waker(const Waker&) = delete;
  Waker& operator=(const Waker&) = delete;
  ~Waker() {
    const CancellationDeferred deferred;
    if (ticket_) ticket_->abandon();
    if (fd_ >= 0) close(fd_);
  }

  // It pauses even if the result is there: a server learns of the descriptor only then, and HAProxy unregisters it
  // regardless. It may be resumed too early, and goes on only when it has emptied the descriptor.
  Result pause_for_result(CancellationDeferred& deferred) {
    auto round_began = std::chrono::steady_clock::now();
    for (unsigned pauses = 1;; ++pauses) {
      deferred.lift_during(ASYNC_pause_job);
      if (eventfd_t signals = 0; arrived_ && eventfd_read(fd_, &signals) == 0) break;
      if (pauses % kPausesInRound != 0) continue;
      if (std::chrono::steady_clock::now() - round_began < kShortestRound) {
        pollfd readable{.fd = fd_, .events = POLLIN, .revents = 0};
        poll(&readable, 1, -1);
      }
      round_began = std::chrono::steady_clock::now();
    }
    let_worker_finish_waking();
    arrived_ = false;
    ticket_.reset();
    return std::exchange(result_, std::nullopt).value();  // NOLINT(bugprone-unchecked-optional-access): it has arrived
  }

 private:
  // Under ASYNC_block_pause() a pause returns at once, and no call tells of that. So if a round of pauses takes next to
  // no time, the thread has nothing else to do, and sleeps until the result is there.
  static constexpr unsigned kPausesInRound = 16;
  static constexpr std::chrono::microseconds kShortestRound{20};

  Waker* take(Queue& queue, const Request& request) {
    ticket_ = queue.submit(request, [this](Result result) {
      const int fd = fd_;
      result_ = std::move(result);
      arrived_ = true;
      wake(fd);
    });
    return this;
  }

  int fd_ = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  std::optional<Ticket> ticket_;
  std::optional<Result> result_;
  std::atomic<bool> arrived_ = false;
};

ASYNC_WAIT_CTX* wait_context() {
  ASYNC_JOB* job = ASYNC_get_current_job();
  return job == nullptr ? nullptr : ASYNC_get_wait_ctx(job);
}

}  // namespace

bool can_pause() { return wait_context() != nullptr; }

Result submit_and_wait(Queue& queue, std::optional<Request>& request, CancellationDeferred& deferred) {
  const Request& pending = request.value();  // NOLINT(bugprone-unchecked-optional-access): it comes full
  ASYNC_WAIT_CTX* context = wait_context();
  if (Waker* waker = context == nullptr ? nullptr : Waker::submit(context, queue, pending)) {
    request.reset();
    return waker->pause_for_result(deferred);
  }
  Future future = queue.submit(pending);
  // get() alone may compute here, and under `cuda` open a GPU.
  while (!future.wait_for(std::chrono::hours(1))) {
  }
  return std::move(future).get();
}

}  // namespace gpucrypt::provider
