// The way to a device that leaves the caller's own use of CUDA alone, and that never waits without a deadline.
#pragma once

#include <functional>
#include <memory>
#include <new>
#include <string_view>
#include <type_traits>
#include <utility>

#include "backend/cuda/runtime.hpp"

namespace gpucrypt::cuda {

/// Starting the driver, making a context and loading a kernel may take this many timeouts: the first wakes every card,
/// and the last may compile PTX.
inline constexpr double kTimeoutsToLoad = 4;

/// Whether this process was forked from one that had opened a GPU. It must then make no CUDA call.
bool parent_had_a_context();

/// Runs `call` on a thread of its own, and throws what it throws, or ErrorCode::device_failure after `seconds`. The
/// call then goes on, so it must own all that it uses.
void call_within(double seconds, std::function<void()> call);

/// A device's primary context, and how long one engine waits for it. Thread-safe, and cheap to copy.
///
/// A device that misses a deadline is hung, for all engines of the process, until that work ends after all. Meanwhile
/// every member that would use it throws at once.
class Context {
 public:
  Context(int device, double timeout_seconds);

  [[nodiscard]] int device() const;
  /// Makes the context, unless the process has it. The first use does so too.
  void open() const;

  /// For calls that CUDA may hold until the device is idle: allocating, freeing and loading. As call_within(), in the
  /// context. Returns what `call` does.
  template <class Call>
  auto call(Call call, double timeouts = 1) const {
    const auto result = std::make_shared<std::invoke_result_t<Call>>();
    run_in_context([call = std::move(call), result] { *result = call(); }, timeouts);
    return *result;
  }

  /// Waits for all the work in a stream. The context must be current. `action` is as for check().
  void wait(const Stream& stream, std::string_view action) const;
  /// Adds the most time that work under way can need to all deadlines. Take it off again when that ends.
  void extend_deadlines(double seconds) const noexcept;

  [[nodiscard]] bool is_hung() const noexcept;
  /// Looks whether a hung device has caught up, and if so does the clean-up that was put off. Hold no lock.
  void notice_recovery() const noexcept;
  /// Runs `action` now or, while the device is hung, later. What it throws is dropped, but if the device is hung by
  /// then, it will be run again.
  template <class Action>
  void clean_up(Action action) const noexcept {
    try {
      notice_recovery();
      run_or_put_off(std::move(action));
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): it is left undone
    }
  }

 private:
  friend class CurrentContext;
  struct State;

  void throw_if_lost() const;
  void run_against_deadline(std::function<void()> call, double timeouts) const;
  void run_in_context(std::function<void()> call, double timeouts) const;
  void run_or_put_off(std::function<void()> action) const;
  [[noreturn]] void miss_deadline(std::function<bool()> has_finished, double seconds) const;

  State* state_;
  double timeout_seconds_;
};

/// Makes a context the thread's current one for a scope, on top of whichever the caller has. Meanwhile this thread's
/// calls are not held against a stream capture, its own or another thread's.
class CurrentContext {
 public:
  /// Throws if the device is hung, or CUDA has ended.
  explicit CurrentContext(const Context& context);
  /// For calls that do not wait. It also enters a hung device, and ok() tells whether it worked.
  CurrentContext(const Context& context, std::nothrow_t) noexcept;
  CurrentContext(const CurrentContext&) = delete;
  CurrentContext& operator=(const CurrentContext&) = delete;
  ~CurrentContext();

  [[nodiscard]] bool ok() const { return status_ == cudaSuccess; }

 private:
  void enter(const Context& context) noexcept;

  cudaError_t status_ = cudaErrorDeviceUninitialized;
  cudaStreamCaptureMode other_mode_ = cudaStreamCaptureModeRelaxed;
};

}  // namespace gpucrypt::cuda
