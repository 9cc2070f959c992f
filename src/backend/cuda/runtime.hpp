// The CUDA runtime with checked calls and owned handles.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

#include "gpucrypt/error.hpp"

namespace gpucrypt::cuda {

/// CUDA refused an allocation. That may pass, and is no fault of the device.
class OutOfMemory : public Error {
 public:
  OutOfMemory(const std::string& message, std::size_t refused_bytes)
      : Error(ErrorCode::device_failure, message), bytes(refused_bytes) {}

  std::size_t bytes;  ///< of a workspace's buffer, or 0 if it was something else
};

/// Such as "out of memory (cudaErrorMemoryAllocation)".
std::string describe(cudaError_t status);

/// Throws OutOfMemory or another ErrorCode::device_failure unless `status` is success. `action` completes "CUDA could
/// not ...".
void check(cudaError_t status, std::string_view action);

/// For clean-up, which cannot throw and may run after the runtime has been unloaded. Returns whether the call worked.
bool tolerate(cudaError_t status) noexcept;

/// Whether a call has met a sticky error, after which CUDA serves this process no more, on any device.
bool has_ended() noexcept;
/// The words for that.
std::string why_ended();

struct EventDeleter {
  void operator()(cudaEvent_t event) const noexcept { tolerate(cudaEventDestroy(event)); }
};
using Event = std::unique_ptr<std::remove_pointer_t<cudaEvent_t>, EventDeleter>;
/// Shared, since a stream that hangs is watched after its owner has gone.
using Stream = std::shared_ptr<std::remove_pointer_t<cudaStream_t>>;

/// In the current context. It neither waits for the program's default stream nor holds that up.
Stream make_stream();
Event make_event(unsigned flags = cudaEventDefault);

void record(const Event& event, const Stream& stream);
/// Both have happened. The result is negative if `end` came first.
double seconds_between(const Event& start, const Event& end);

}  // namespace gpucrypt::cuda
