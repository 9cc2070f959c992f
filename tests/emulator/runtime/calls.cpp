// What every API call goes through, and the error state that it leaves.
#include <pthread.h>

#include "runtime.hpp"

namespace ptxrun {
namespace {

thread_local cudaError_t last_error = cudaSuccess;
bool has_used_cuda = false, is_forked_child = false;

void sleep_unlocked(std::unique_lock<std::mutex>& lock, u64 milliseconds) {
  if (milliseconds == 0) return;
  lock.unlock();
  std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
  lock.lock();
}

}  // namespace

// As on a GPU, a context does not survive fork().
std::unique_lock<std::mutex> lock_unless_forked() {
  [[maybe_unused]] static int once = pthread_atfork([] { mutex.lock(); }, [] { mutex.unlock(); },
                                                    [] {
                                                      is_forked_child = has_used_cuda;
                                                      mutex.unlock();
                                                    });
  return is_forked_child ? std::unique_lock<std::mutex>() : std::unique_lock(mutex);
}

cudaError_t api(const char* name, Needs needs, const std::function<void()>& body, std::optional<int> device) {
  auto lock = lock_unless_forked();
  try {
    require(lock.owns_lock(), "CUDA was in use before fork()", cudaErrorInitializationError);
    require(!in_callback, "CUDA calls are not allowed in a host callback", cudaErrorNotPermitted);
    has_used_cuda = true;
    sleep_unlocked(lock, planted_delay_ms(name));
    throw_planted_failure(name, device.value_or(current_device()));
    if (needs >= Needs::binding) current_context();
    if (needs >= Needs::context) throw_if_sticky(current_device());
    if (needs >= Needs::no_capture) forbid_unsafe_call();
    body();
    return cudaSuccess;
  } catch (const Error& error) {
    if (!error.reason.empty()) report(format("%s: %s (%s)", name, error.reason.c_str(), cudaGetErrorName(error.code)));
    if (error.code != cudaErrorNotReady && needs != Needs::driver) last_error = error.code;
    return error.code;
  }
}

}  // namespace ptxrun

using namespace ptxrun;

cudaError_t cudaPeekAtLastError() {
  auto lock = lock_unless_forked();
  if (!lock) return cudaErrorInitializationError;
  return last_error ? last_error : device(current_device()).sticky;
}

cudaError_t cudaGetLastError() {
  cudaError_t error = cudaPeekAtLastError();
  last_error = cudaSuccess;
  return error;
}

const char* cudaGetErrorName(cudaError_t error) {
  switch (error) {
#define ERROR_NAME(name) \
  case name:             \
    return #name;
#include "error_names.inc"  // generated from the CUDA headers
    default:
      return "unrecognized error code";
  }
}

const char* cudaGetErrorString(cudaError_t error) {
  switch (error) {
    case cudaSuccess:
      return "no error";
    case cudaErrorInvalidValue:
      return "invalid argument";
    case cudaErrorMemoryAllocation:
      return "out of memory";
    case cudaErrorInvalidConfiguration:
      return "invalid configuration argument";
    case cudaErrorNoDevice:
      return "no CUDA-capable device is detected";
    case cudaErrorInvalidDevice:
      return "invalid device ordinal";
    case cudaErrorInvalidResourceHandle:
      return "invalid resource handle";
    case cudaErrorNotReady:
      return "device not ready";
    case cudaErrorIllegalAddress:
      return "an illegal memory access was encountered";
    case cudaErrorLaunchOutOfResources:
      return "too many resources requested for launch";
    case cudaErrorAssert:
      return "device-side assert triggered";
    case cudaErrorIllegalInstruction:
      return "an illegal instruction was encountered";
    case cudaErrorMisalignedAddress:
      return "misaligned address";
    case cudaErrorLaunchFailure:
      return "unspecified launch failure";
    default:
      return cudaGetErrorName(error);
  }
}

// Target of the generated stubs for every other runtime function.
extern "C" [[noreturn]] void unimplemented(const char* name) {
  bool per_thread = strstr(name, "_ptsz") || strstr(name, "_ptds");
  fatal(format("%s is not implemented%s", name, per_thread ? "; build without --default-stream per-thread" : ""));
}
