// The CUDA runtime with checked calls and owned handles.
#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

namespace gpucrypt::cuda {

/// Such as "out of memory (cudaErrorMemoryAllocation)".
std::string describe(cudaError_t status);

/// Throws ErrorCode::device_failure unless `status` is success. `action` completes "CUDA could not ...".
void check(cudaError_t status, std::string_view action);

/// For clean-up, which cannot throw and may run after the runtime has been unloaded. Returns whether the call worked.
bool tolerate(cudaError_t status) noexcept;

/// Makes a device the thread's current one for a scope, and then restores the caller's.
class CurrentDevice {
 public:
  explicit CurrentDevice(int index);
  /// For clean-up: ok() tells whether it worked.
  CurrentDevice(int index, std::nothrow_t) noexcept;
  CurrentDevice(const CurrentDevice&) = delete;
  CurrentDevice& operator=(const CurrentDevice&) = delete;
  ~CurrentDevice();

  [[nodiscard]] bool ok() const { return status_ == cudaSuccess; }

 private:
  int to_restore_ = -1;
  cudaError_t status_;
};

struct HandleDeleter {
  void operator()(cudaStream_t stream) const noexcept { tolerate(cudaStreamDestroy(stream)); }
  void operator()(cudaEvent_t event) const noexcept { tolerate(cudaEventDestroy(event)); }
};
using Stream = std::unique_ptr<std::remove_pointer_t<cudaStream_t>, HandleDeleter>;
using Event = std::unique_ptr<std::remove_pointer_t<cudaEvent_t>, HandleDeleter>;

/// On the current device. It neither waits for the program's default stream nor holds that up.
Stream make_stream();
Event make_event(unsigned flags = cudaEventDefault);

void record(const Event& event, const Stream& stream);
/// Both have happened. The result is negative if `end` came first.
double seconds_between(const Event& start, const Event& end);

}  // namespace gpucrypt::cuda
