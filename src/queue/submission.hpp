#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>

#include "queue/backlog.hpp"
#include "queue/mailbox.hpp"

namespace gpucrypt::detail {

class Dispatcher;

/// Whether this thread is inside a callback, and so must wait neither for a queue's threads nor for another callback.
bool in_callback();

/// One submit(), to which a Future or a Ticket is the handle. It sees to it that the request completes exactly once,
/// whether its result or abandon() comes first. Thread-safe.
class Submission : public std::enable_shared_from_this<Submission> {
 public:
  /// For a Future there is no callback. The mailbox may be null.
  Submission(std::shared_ptr<Dispatcher> dispatcher, Callback callback, std::shared_ptr<MailboxState> mailbox);

  [[nodiscard]] bool has_callback() const { return has_callback_; }

  /// Hands the result on: to the Future, the callback or the mailbox.
  void finish(Result result) noexcept;
  /// Calls the callback with the result that went to the mailbox. False if it was abandoned meanwhile.
  bool deliver() noexcept;
  void abandon() noexcept;

  Result& get();
  bool wait_for(std::chrono::nanoseconds timeout);

  /// Where the request waits, if it does. The dispatcher's mutex guards it.
  std::optional<Entries::iterator> place;
  /// The mailbox's mutex guards it.
  MailboxState::Slot mail_slot;

 private:
  enum class Stage : std::uint8_t { open, in_mailbox, in_callback, complete };

  void advance(Stage stage) { stage_.store(stage, std::memory_order_release); }
  void complete(std::unique_lock<std::mutex>& lock, Result result) noexcept;
  [[nodiscard]] bool inherited() const;

  const std::shared_ptr<Dispatcher> dispatcher_;
  const std::shared_ptr<MailboxState> mailbox_;
  const bool has_callback_;

  std::mutex mutex_;
  std::condition_variable completed_;
  std::atomic<Stage> stage_ = Stage::open;  // changed under the mutex; Stage::complete may be trusted without it
  Callback callback_;
  std::optional<Result> result_;
};

}  // namespace gpucrypt::detail
