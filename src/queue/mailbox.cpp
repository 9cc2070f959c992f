#include "queue/mailbox.hpp"

#include <sys/eventfd.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "queue/cancellation.hpp"
#include "queue/submission.hpp"

namespace gpucrypt {
namespace detail {

MailboxState::MailboxState() : fd_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (fd_ < 0) throw Error(ErrorCode::io, "a mailbox gets no descriptor: " + std::generic_category().message(errno));
}

void MailboxState::expect(const std::shared_ptr<Submission>& submission) {
  require_own_process();
  const std::scoped_lock lock(mutex_);
  if (closed_) throw Error(ErrorCode::invalid_argument, "the mailbox is being destroyed");
  submission->mail_slot.letter = expected_.insert(expected_.end(), submission);
}

void MailboxState::post(Submission& submission) noexcept {
  const std::scoped_lock lock(mutex_);
  if (arrived_.empty()) signal();
  arrived_.splice(arrived_.end(), expected_, submission.mail_slot.letter);
  submission.mail_slot.arrived = true;
}

void MailboxState::forget(Submission& submission) noexcept {
  const std::scoped_lock lock(mutex_);
  const Slot& slot = submission.mail_slot;
  (slot.arrived ? arrived_ : expected_).erase(slot.letter);
  if (slot.arrived && arrived_.empty()) clear_signal();
}

// It takes only as many as it finds at first, so that a busy queue cannot hold up the event loop.
std::size_t MailboxState::deliver() {
  require_own_process();
  const CancellationDeferred deferred;
  std::unique_lock lock(mutex_);
  std::size_t delivered = 0;
  for (std::size_t left = arrived_.size(); left > 0 && !arrived_.empty(); --left) {
    const std::shared_ptr<Submission> submission = arrived_.front();
    lock.unlock();
    if (submission->deliver()) ++delivered;
    lock.lock();
  }
  if (!arrived_.empty() && !closed_) signal();  // a new edge, for a loop that polls by edges
  return delivered;
}

void MailboxState::close() noexcept {
  const CancellationDeferred deferred;
  if (process_.is_current()) {
    std::unique_lock lock(mutex_);
    closed_ = true;
    while (!arrived_.empty() || !expected_.empty()) {
      const std::shared_ptr<Submission> submission = (arrived_.empty() ? expected_ : arrived_).front();
      lock.unlock();
      if (!submission->deliver()) submission->abandon();
      lock.lock();
    }
  }
  ::close(fd_);
}

void MailboxState::require_own_process() const {
  if (process_.is_current()) return;
  throw Error(ErrorCode::invalid_argument, "this Mailbox belongs to the process that forked this one; make a new one");
}

void MailboxState::signal() const { eventfd_write(fd_, 1); }

void MailboxState::clear_signal() const {
  eventfd_t count = 0;
  eventfd_read(fd_, &count);
}

}  // namespace detail

Mailbox::Mailbox() : state_(std::make_shared<detail::MailboxState>()) {}

Mailbox::~Mailbox() { state_->close(); }

int Mailbox::fd() const noexcept { return state_->fd(); }

// The handle lets a callback destroy the mailbox.
std::size_t Mailbox::deliver() { return std::shared_ptr(state_)->deliver(); }

}  // namespace gpucrypt
