#include "backend/cuda/runtime.hpp"

#include <algorithm>
#include <array>
#include <atomic>

namespace gpucrypt::cuda {
namespace {

// Those after which "the process must be terminated and relaunched" (driver_types.h), and damage that no correction
// could repair. The two numbers are cudaErrorContained and cudaErrorTensorMemoryLeak, which CUDA 12.0 does not name.
constexpr auto kStickyErrors =
    std::to_array<int>({cudaErrorIllegalAddress, cudaErrorLaunchTimeout, cudaErrorAssert, cudaErrorHardwareStackError,
                        cudaErrorIllegalInstruction, cudaErrorMisalignedAddress, cudaErrorInvalidAddressSpace,
                        cudaErrorInvalidPc, cudaErrorLaunchFailure, cudaErrorMpsClientTerminated,
                        cudaErrorExternalDevice, cudaErrorECCUncorrectable, cudaErrorNvlinkUncorrectable, 226, 721});
constexpr std::string_view kEnded = "CUDA has ended for this process, and only a new process can use a GPU";

std::atomic<cudaError_t> first_sticky_error = cudaSuccess;

}  // namespace

std::string describe(cudaError_t status) {
  return std::string(cudaGetErrorString(status)) + " (" + cudaGetErrorName(status) + ")";
}

void check(cudaError_t status, std::string_view action) {
  if (tolerate(status)) return;
  const std::string message = "CUDA could not " + std::string(action) + ": " + describe(status);
  if (has_ended()) throw Error(ErrorCode::device_failure, message + "; " + std::string(kEnded));
  if (status == cudaErrorMemoryAllocation) throw OutOfMemory(message, 0);
  throw Error(ErrorCode::device_failure, message);
}

bool tolerate(cudaError_t status) noexcept {
  if (status == cudaSuccess) return true;
  // Otherwise a program that shares the runtime would find this error later, and take it for its own.
  static_cast<void>(cudaGetLastError());
  if (cudaError_t none = cudaSuccess; std::ranges::count(kStickyErrors, status) != 0) {
    first_sticky_error.compare_exchange_strong(none, status);
  }
  return false;
}

bool has_ended() noexcept { return first_sticky_error != cudaSuccess; }

std::string why_ended() { return "after " + describe(first_sticky_error) + ", " + std::string(kEnded); }

Stream make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
  return {stream, [](cudaStream_t ended) { tolerate(cudaStreamDestroy(ended)); }};
}

Event make_event(unsigned flags) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, flags), "create an event");
  return Event(event);
}

void record(const Event& event, const Stream& stream) {
  check(cudaEventRecord(event.get(), stream.get()), "record an event");
}

double seconds_between(const Event& start, const Event& end) {
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start.get(), end.get()), "time a kernel");
  return milliseconds / 1e3;
}

}  // namespace gpucrypt::cuda
