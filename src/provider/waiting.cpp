#include "provider/waiting.hpp"

#include <openssl/async.h>
#include <sched.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <memory>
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
  /// One that no other job is using. Null if the job has no wait context, or the process no descriptor to spare.
  static Waker* idle_for(ASYNC_JOB* job) {
    static const char kFirstKey = 0;
    ASYNC_WAIT_CTX* context = ASYNC_get_wait_ctx(job);
    if (context == nullptr) return nullptr;
    int fd = -1;
    void* known = nullptr;
    // Jobs may share a context. Each of its wakers is the key to the next.
    const void* key = &kFirstKey;
    for (; ASYNC_WAIT_CTX_get_fd(context, key, &fd, &known) == 1; key = known) {
      if (auto* waker = static_cast<Waker*>(known); !waker->ticket_) return waker;
    }

    auto waker = std::make_unique<Waker>();
    const auto destroy = [](ASYNC_WAIT_CTX*, const void*, int, void* data) { delete static_cast<Waker*>(data); };
    if (waker->fd_ < 0 || ASYNC_WAIT_CTX_set_wait_fd(context, key, waker->fd_, waker.get(), destroy) != 1) {
      return nullptr;
    }
    return waker.release();
  }

  Waker() = default;
  Waker(const Waker&) = delete;
  Waker& operator=(const Waker&) = delete;
  ~Waker() {
    if (ticket_) ticket_->abandon();
    if (fd_ >= 0) close(fd_);
  }

  void submit(Queue& queue, const Request& request) {
    ticket_ = queue.submit(request, [this](Result result) {
      const int fd = fd_;
      result_ = std::move(result);
      arrived_ = true;
      wake(fd);
    });
  }

  // It pauses even if the result is there: a server learns of the descriptor only then, and HAProxy unregisters it
  // regardless. It may be resumed too early, and goes on only when it has emptied the descriptor.
  Result pause_for_result() {
    eventfd_t signals = 0;
    do {
      ASYNC_pause_job();
    } while (!arrived_ || eventfd_read(fd_, &signals) != 0);
    let_worker_finish_waking();
    arrived_ = false;
    ticket_.reset();
    return std::exchange(result_, std::nullopt).value();  // NOLINT(bugprone-unchecked-optional-access): it has arrived
  }

 private:
  int fd_ = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  std::optional<Ticket> ticket_;
  std::optional<Result> result_;
  std::atomic<bool> arrived_ = false;
};

}  // namespace

Result compute(Queue& queue, const std::function<Request()>& make_request) {
  ASYNC_JOB* job = ASYNC_get_current_job();
  if (Waker* waker = job == nullptr ? nullptr : Waker::idle_for(job)) {
    waker->submit(queue, make_request());
    return waker->pause_for_result();
  }
  Future future = queue.submit(make_request());
  // get() may compute here if it comes first.
  while (job != nullptr && !future.wait_for(std::chrono::hours(1))) {
  }
  return std::move(future).get();
}

}  // namespace gpucrypt::provider
