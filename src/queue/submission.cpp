#include "queue/submission.hpp"

#include <algorithm>
#include <exception>
#include <utility>

#include "queue/cancellation.hpp"
#include "queue/dispatcher.hpp"
#include "queue/mailbox.hpp"

namespace gpucrypt {
namespace {

thread_local unsigned callback_depth = 0;

detail::Submission& awaited(const std::shared_ptr<detail::Submission>& state) {
  if (!state) throw Error(ErrorCode::invalid_argument, "this Future has no request");
  return *state;
}

}  // namespace

namespace detail {

bool in_callback() { return callback_depth != 0; }

Submission::Submission(std::shared_ptr<Dispatcher> dispatcher, Callback callback, std::shared_ptr<MailboxState> mailbox)
    : dispatcher_(std::move(dispatcher)),
      mailbox_(std::move(mailbox)),
      has_callback_(callback),
      callback_(std::move(callback)) {}

void Submission::finish(Result result) noexcept {
  std::unique_lock lock(mutex_);
  if (stage_ != Stage::open) return;
  if (!mailbox_) return complete(lock, std::move(result));
  result_ = std::move(result);
  advance(Stage::in_mailbox);
  mailbox_->post(*this);
}

bool Submission::deliver() noexcept {
  std::unique_lock lock(mutex_);
  if (stage_ != Stage::in_mailbox) return false;
  complete(lock, std::move(*result_));  // NOLINT(bugprone-unchecked-optional-access): the stage says so
  return true;
}

void Submission::abandon() noexcept {
  if (stage_ == Stage::complete || inherited()) return;
  const CancellationDeferred deferred;
  const std::shared_ptr<Submission> alive = weak_from_this().lock();  // the callback may destroy the Ticket
  std::unique_lock lock(mutex_);
  if (stage_ == Stage::open) {
    lock.unlock();
    dispatcher_->withdraw(*this);
    lock.lock();
  }
  if (stage_ == Stage::open || stage_ == Stage::in_mailbox) {
    complete(lock, QueueAccess::failure(Status::abandoned));
  } else if (!in_callback()) {
    completed_.wait(lock, [&] { return stage_ == Stage::complete; });
  }
}

// Leaves the lock open.
void Submission::complete(std::unique_lock<std::mutex>& lock, Result result) noexcept {
  dispatcher_->count_completed(result.status());
  if (has_callback_) {
    advance(Stage::in_callback);
    result_.reset();
    if (mailbox_) mailbox_->forget(*this);
    lock.unlock();
    ++callback_depth;
    try {
      callback_.target_->call(std::move(result));
    } catch (const std::exception& error) {
      dispatcher_->report_callback_exception(error.what());
    } catch (...) {
      dispatcher_->report_callback_exception("something that is no std::exception");
    }
    callback_ = nullptr;
    --callback_depth;
    lock.lock();
  } else {
    result_ = std::move(result);
  }
  advance(Stage::complete);
  lock.unlock();
  completed_.notify_all();
}

// In the child of a fork, the mutex may be locked for good, and no thread would bring the result.
bool Submission::inherited() const { return !dispatcher_->process().is_current(); }

Result& Submission::get() {
  if (!wait_for({})) {
    dispatcher_->compute_if_idle(*this);
    std::unique_lock lock(mutex_);
    completed_.wait(lock, [&] { return stage_ == Stage::complete; });
  }
  return *result_;  // NOLINT(bugprone-unchecked-optional-access): the stage says so
}

bool Submission::wait_for(std::chrono::nanoseconds timeout) {
  if (inherited()) throw Error(ErrorCode::invalid_argument, "this Future belongs to the process that forked this one");
  const auto is_complete = [&] { return stage_ == Stage::complete; };
  if (timeout.count() <= 0) return is_complete();
  std::unique_lock lock(mutex_);
  return completed_.wait_for(lock, std::min<std::chrono::nanoseconds>(timeout, kLongestWait), is_complete);
}

}  // namespace detail

Future& Future::operator=(Future&& other) noexcept {
  if (this != &other) {
    abandon();
    state_ = std::move(other.state_);
  }
  return *this;
}

Future::~Future() { abandon(); }

const Result& Future::get() const& { return awaited(state_).get(); }

Result Future::get() && { return std::move(awaited(std::exchange(state_, nullptr)).get()); }

bool Future::wait_for(std::chrono::nanoseconds timeout) const { return awaited(state_).wait_for(timeout); }

void Future::abandon() const noexcept {
  if (state_) state_->abandon();
}

void Ticket::abandon() const noexcept {
  if (state_) state_->abandon();
}

}  // namespace gpucrypt
