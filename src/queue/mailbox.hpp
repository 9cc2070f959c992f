#pragma once

#include <cstddef>
#include <list>
#include <memory>
#include <mutex>

#include "queue/process.hpp"

namespace gpucrypt::detail {

class Submission;

/// Holds each of its submissions, from before it is accepted until its callback is called. Thread-safe. A submission
/// calls it under its own lock, so it calls none under this one.
class MailboxState {
 public:
  using Letters = std::list<std::shared_ptr<Submission>>;
  struct Slot {
    Letters::iterator letter{};
    bool arrived = false;
  };

  MailboxState();
  MailboxState(const MailboxState&) = delete;
  MailboxState& operator=(const MailboxState&) = delete;
  ~MailboxState() = default;

  [[nodiscard]] int fd() const { return fd_; }

  void expect(const std::shared_ptr<Submission>& submission);
  void post(Submission& submission) noexcept;
  /// The caller has a handle of its own to the submission.
  void forget(Submission& submission) noexcept;

  std::size_t deliver();
  void close() noexcept;

 private:
  void require_own_process() const;
  void signal() const;
  void clear_signal() const;

  const Process& process_ = Process::current();
  const int fd_;
  std::mutex mutex_;
  Letters expected_;
  Letters arrived_;
  bool closed_ = false;
};

}  // namespace gpucrypt::detail
