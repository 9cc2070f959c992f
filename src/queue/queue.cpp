#include "gpucrypt/queue.hpp"

#include <atomic>
#include <memory>
#include <optional>
#include <utility>

#include "queue/dispatcher.hpp"
#include "queue/mailbox.hpp"
#include "queue/submission.hpp"

namespace gpucrypt {
namespace detail {

/// Gives each process a dispatcher of its own. An inherited one has no threads and may be locked, so it is left alone.
class QueueState {
 public:
  QueueState(const Engine& engine, const QueueOptions& options)
      : engine_(engine), options_(options), newest_(new Link{make_dispatcher(), nullptr}) {}
  QueueState(const QueueState&) = delete;
  QueueState& operator=(const QueueState&) = delete;
  ~QueueState() {
    if (const Link* link = newest_; link->dispatcher->process().is_current()) delete link;
  }

  [[nodiscard]] const QueueOptions& options() const { return options_; }
  [[nodiscard]] bool needs_gpu() const { return engine_.options().backend == Backend::cuda; }

  const std::shared_ptr<Dispatcher>& dispatcher() {
    Link* link = newest_;
    if (link->dispatcher->process().is_current()) return link->dispatcher;
    auto fresh = std::make_unique<Link>(Link{make_dispatcher(), link});
    return (newest_.compare_exchange_strong(link, fresh.get()) ? fresh.release() : link)->dispatcher;
  }

  /// Null if it is refused.
  std::shared_ptr<Submission> submit(const Request& request, WhenFull when_full, Callback callback = {},
                                     const std::shared_ptr<MailboxState>& mailbox = nullptr) {
    const std::shared_ptr<Dispatcher>& ours = dispatcher();
    auto submission = std::make_shared<Submission>(ours, std::move(callback), mailbox);
    if (mailbox) mailbox->expect(submission);
    try {
      if (ours->accept(request, submission, when_full)) return submission;
    } catch (...) {
      if (mailbox) mailbox->forget(*submission);
      throw;
    }
    if (mailbox) mailbox->forget(*submission);
    return nullptr;
  }

  void close() noexcept {
    closed_ = true;
    if (const Link* link = newest_; link->dispatcher->process().is_current()) link->dispatcher->close();
  }

 private:
  struct Link {
    std::shared_ptr<Dispatcher> dispatcher;
    const Link* inherited;
  };

  std::shared_ptr<Dispatcher> make_dispatcher() { return std::make_shared<Dispatcher>(engine_, options_, closed_); }

  const Engine engine_;
  const QueueOptions options_;
  std::atomic<bool> closed_ = false;
  std::atomic<Link*> newest_;
};

}  // namespace detail

namespace {

using detail::QueueAccess;
using detail::WhenFull;

QueueOptions sensible(const QueueOptions& options) {
  const char* fault = options.max_wait.count() < 0                        ? "max_wait is negative"
                      : options.max_batch == 0                            ? "max_batch is 0"
                      : options.capacity == 0                             ? "capacity is 0"
                      : options.max_idle && options.max_idle->count() < 0 ? "max_idle is negative"
                                                                          : nullptr;
  if (fault != nullptr) throw Error(ErrorCode::invalid_argument, std::string("the queue's ") + fault);
  return options;
}

Callback callable(Callback callback) {
  if (!callback) throw Error(ErrorCode::invalid_argument, "the callback is empty");
  return callback;
}

template <class Handle>
std::optional<Handle> if_accepted(std::shared_ptr<detail::Submission> submission) {
  if (!submission) return std::nullopt;
  return QueueAccess::handle<Handle>(std::move(submission));
}

}  // namespace

Queue::Queue(const Engine& engine, const QueueOptions& options)
    : state_(std::make_unique<detail::QueueState>(engine, sensible(options))) {}

Queue::~Queue() { close(); }

Future Queue::submit(const Request& request) {
  return QueueAccess::handle<Future>(state_->submit(request, WhenFull::wait));
}

Ticket Queue::submit(const Request& request, Callback callback) {
  return QueueAccess::handle<Ticket>(state_->submit(request, WhenFull::wait, callable(std::move(callback))));
}

Ticket Queue::submit(const Request& request, Mailbox& mailbox, Callback callback) {
  return QueueAccess::handle<Ticket>(
      state_->submit(request, WhenFull::wait, callable(std::move(callback)), QueueAccess::state(mailbox)));
}

std::optional<Future> Queue::try_submit(const Request& request) {
  return if_accepted<Future>(state_->submit(request, WhenFull::refuse));
}

std::optional<Ticket> Queue::try_submit(const Request& request, Callback callback) {
  return if_accepted<Ticket>(state_->submit(request, WhenFull::refuse, callable(std::move(callback))));
}

std::optional<Ticket> Queue::try_submit(const Request& request, Mailbox& mailbox, Callback callback) {
  return if_accepted<Ticket>(
      state_->submit(request, WhenFull::refuse, callable(std::move(callback)), QueueAccess::state(mailbox)));
}

bool Queue::expects_company(const Request& request) const { return state_->dispatcher()->expects_company(request); }

Result Queue::compute_now(const Request& request) {
  if (state_->needs_gpu()) {
    throw Error(ErrorCode::invalid_argument, "compute_now() uses the CPU, and this queue's back end is cuda");
  }
  return state_->dispatcher()->compute_now(request);
}

void Queue::close() noexcept { state_->close(); }

const QueueOptions& Queue::options() const noexcept { return state_->options(); }

QueueCounters Queue::counters() const { return state_->dispatcher()->counters(); }

}  // namespace gpucrypt
