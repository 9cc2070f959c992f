#include "backend/cuda/context.hpp"

#include <cuda.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <future>
#include <map>
#include <mutex>
#include <sstream>
#include <system_error>
#include <thread>
#include <vector>

#include "base/clock.hpp"
#include "base/signals_blocked.hpp"
#include "engine/gpu_backend.hpp"

namespace gpucrypt {
namespace {

std::atomic<pid_t> process_with_a_context = 0;

}  // namespace

bool has_cuda_context() { return process_with_a_context == getpid(); }

namespace cuda {
namespace {

using Seconds = std::chrono::duration<double>;

// The runtime cannot restore a context of the caller's, and cudaSetDevice would make one on the device that it
// restores.
struct Driver {
  decltype(&cuCtxGetCurrent) get_current = find<decltype(get_current)>("cuCtxGetCurrent");
  decltype(&cuCtxPushCurrent) push = find<decltype(push)>("cuCtxPushCurrent");
  decltype(&cuCtxPopCurrent) pop = find<decltype(pop)>("cuCtxPopCurrent");

  template <class Function>
  static Function find(const char* name) {
    void* function = nullptr;
#if CUDART_VERSION >= 12050
    check(cudaGetDriverEntryPointByVersion(name, &function, 12000, cudaEnableDefault), "reach the driver");
#else
    check(cudaGetDriverEntryPoint(name, &function, cudaEnableDefault), "reach the driver");
#endif
    if (function == nullptr) check(cudaErrorCallRequiresNewerDriver, "reach the driver");
    return reinterpret_cast<Function>(function);
  }
};

// Context::open() makes the first call, so no later one throws.
const Driver& driver() {
  static const Driver functions;
  return functions;
}

// A call on a thread of its own, which is left to itself if the call has not ended.
class Call {
 public:
  explicit Call(std::function<void()> call) {
    std::packaged_task<void()> task(std::move(call));
    outcome = task.get_future();
    const SignalsBlocked blocked;
    try {
      thread_ = std::thread(std::move(task));
    } catch (const std::system_error& error) {
      throw OutOfMemory(std::string("there is no thread for a call to CUDA: ") + error.what(), 0);
    }
  }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call() { ends_within(outcome, 0) ? thread_.join() : thread_.detach(); }

  static bool ends_within(const std::shared_future<void>& outcome, double seconds) {
    return outcome.wait_for(Seconds(seconds)) == std::future_status::ready;
  }

  // Waits until gives_up(seconds waited). It counts its looks and not the clock, which also runs while the process,
  // and with it the call, is stopped.
  template <class GivesUp>
  [[nodiscard]] bool ends_before(const GivesUp& gives_up) const {
    constexpr double kSecondsBetweenLooks = 0.05;
    for (std::uint64_t looks = 1; !ends_within(outcome, kSecondsBetweenLooks); ++looks) {
      if (gives_up(static_cast<double>(looks) * kSecondsBetweenLooks)) return false;
    }
    return true;
  }

  std::shared_future<void> outcome;

 private:
  std::thread thread_;
};

std::string in_seconds(double seconds) {
  std::ostringstream words;
  words.precision(3);
  words << seconds << " s";
  return words.str();
}

}  // namespace

bool parent_had_a_context() { return process_with_a_context != 0 && !has_cuda_context(); }

void call_within(double seconds, std::function<void()> call) {
  const Call running(std::move(call));
  if (!running.ends_before([&](double waited) { return waited > seconds; })) {
    throw Error(ErrorCode::device_failure, "the NVIDIA driver did not answer within " + in_seconds(seconds));
  }
  running.outcome.get();
}

// One for each device. It is never destroyed, since a hung call or another static's destructor may still need it.
struct Context::State {
  int device = 0;
  std::atomic<CUcontext> handle = nullptr;
  std::atomic<double> seconds_under_way = 0;
  std::atomic<bool> hung = false;

  std::mutex mutex;
  std::string why_hung;
  std::vector<std::function<bool()>> overdue;  // each tells whether its work has ended
  std::vector<std::function<void()>> put_off;
};

Context::Context(int device, double timeout_seconds) : timeout_seconds_(timeout_seconds) {
  struct Registry {
    std::mutex mutex;
    std::map<int, State> states;
  };
  static Registry& registry = *new Registry;
  const std::scoped_lock lock(registry.mutex);
  const auto [place, is_new] = registry.states.try_emplace(device);
  state_ = &place->second;
  if (is_new) state_->device = device;
}

int Context::device() const { return state_->device; }

// Since CUDA 12, cudaSetDevice makes the primary context, and the runtime then holds it for the process.
void Context::open() const {
  run_against_deadline(
      [state = state_] {
        check(cudaSetDevice(state->device), "open the device");
        process_with_a_context = getpid();
        CUcontext handle = nullptr;
        driver().get_current(&handle);
        if (handle == nullptr) check(cudaErrorDeviceUninitialized, "open the device");
        state->handle = handle;
      },
      kTimeoutsToLoad);
}

void Context::throw_if_lost() const {
  if (has_ended()) throw Error(ErrorCode::device_failure, why_ended());
  if (!is_hung()) return;
  const std::scoped_lock lock(state_->mutex);
  throw Error(ErrorCode::device_failure, state_->why_hung);
}

void Context::run_in_context(std::function<void()> call, double timeouts) const {
  run_against_deadline(
      [context = *this, call = std::move(call)] {
        const CurrentContext current(context);
        call();
      },
      timeouts);
}

void Context::run_against_deadline(std::function<void()> call, double timeouts) const {
  throw_if_lost();
  const Call running(std::move(call));
  double allowed = 0;
  const auto gives_up = [&](double waited) {
    allowed = std::max(allowed, timeouts * timeout_seconds_ + state_->seconds_under_way);
    return is_hung() || waited > allowed;
  };
  if (!running.ends_before(gives_up)) {
    miss_deadline([outcome = running.outcome] { return Call::ends_within(outcome, 0); }, allowed);
  }
  running.outcome.get();
}

// CUDA has no wait with a deadline. Looking again after 1/32 of the time so far makes a wait at most 3% longer.
void Context::wait(const Stream& stream, std::string_view action) const {
  constexpr double kShortestSleep = 20e-6;
  constexpr double kLongestSleep = 5e-3;
  const double start = steady_seconds();
  for (double allowed = 0;;) {
    const double waited = steady_seconds() - start;  // first, so that a stopped process does not blame the device
    const cudaError_t status = cudaStreamQuery(stream.get());
    if (status != cudaErrorNotReady) return check(status, action);
    allowed = std::max(allowed, timeout_seconds_ + state_->seconds_under_way);
    if (is_hung() || waited > allowed) {
      const auto has_finished = [context = *this, stream] {
        const CurrentContext current(context, std::nothrow);
        return !current.ok() || cudaStreamQuery(stream.get()) != cudaErrorNotReady;
      };
      miss_deadline(has_finished, allowed);
    }
    std::this_thread::sleep_for(Seconds(std::clamp(waited / 32, kShortestSleep, kLongestSleep)));
  }
}

void Context::extend_deadlines(double seconds) const noexcept { state_->seconds_under_way += seconds; }

void Context::miss_deadline(std::function<bool()> has_finished, double seconds) const {
  const std::scoped_lock lock(state_->mutex);
  state_->overdue.push_back(std::move(has_finished));
  if (!state_->hung) state_->why_hung = "the device is hung: it did not answer within " + in_seconds(seconds);
  state_->hung = true;
  throw Error(ErrorCode::device_failure, state_->why_hung);
}

bool Context::is_hung() const noexcept { return state_->hung; }

void Context::notice_recovery() const noexcept {
  if (!is_hung()) return;
  const CurrentContext current(*this, std::nothrow);  // for the streams and events that go with the clean-up
  std::unique_lock lock(state_->mutex);
  std::erase_if(state_->overdue, [](const std::function<bool()>& has_finished) { return has_finished(); });
  if (!state_->overdue.empty()) return;
  state_->hung = false;
  std::vector<std::function<void()>> actions = std::exchange(state_->put_off, {});
  lock.unlock();
  for (std::function<void()>& action : actions) clean_up(std::move(action));
}

void Context::run_or_put_off(std::function<void()> action) const {
  const auto put_off = [&] {
    const std::scoped_lock lock(state_->mutex);
    const bool hung = is_hung();
    if (hung) state_->put_off.push_back(std::move(action));
    return hung;
  };
  if (put_off()) return;
  try {
    action();
  } catch (const Error&) {
    put_off();
  }
}

CurrentContext::CurrentContext(const Context& context) {
  context.throw_if_lost();
  if (context.state_->handle == nullptr) context.open();
  enter(context);
  check(status_, "select the device");
}

CurrentContext::CurrentContext(const Context& context, std::nothrow_t) noexcept {
  if (context.state_->handle != nullptr) enter(context);
  tolerate(status_);
}

// NOLINTBEGIN(bugprone-exception-escape): driver() throws only on its first call, which made the handle
void CurrentContext::enter(const Context& context) noexcept {
  int devices = 0;
  status_ = cudaGetDeviceCount(&devices);  // fails at exit, once the runtime has let go of the driver
  if (!ok()) return;
  status_ = static_cast<cudaError_t>(driver().push(context.state_->handle));  // the two share their numbers
  if (!ok()) return;
  status_ = cudaThreadExchangeStreamCaptureMode(&other_mode_);
  if (CUcontext popped = nullptr; !ok()) driver().pop(&popped);
}

CurrentContext::~CurrentContext() {
  if (!ok()) return;
  tolerate(cudaThreadExchangeStreamCaptureMode(&other_mode_));
  CUcontext popped = nullptr;
  driver().pop(&popped);
}
// NOLINTEND(bugprone-exception-escape)

}  // namespace cuda
}  // namespace gpucrypt
