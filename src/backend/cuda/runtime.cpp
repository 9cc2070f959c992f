#include "backend/cuda/runtime.hpp"

#include "gpucrypt/error.hpp"

namespace gpucrypt::cuda {

std::string describe(cudaError_t status) {
  return std::string(cudaGetErrorString(status)) + " (" + cudaGetErrorName(status) + ")";
}

void check(cudaError_t status, std::string_view action) {
  if (tolerate(status)) return;
  throw Error(ErrorCode::device_failure, "CUDA could not " + std::string(action) + ": " + describe(status));
}

bool tolerate(cudaError_t status) noexcept {
  // Otherwise a program that shares the runtime would find this error later, and take it for its own.
  if (status != cudaSuccess) static_cast<void>(cudaGetLastError());
  return status == cudaSuccess;
}

CurrentDevice::CurrentDevice(int index) : CurrentDevice(index, std::nothrow) { check(status_, "select the device"); }

CurrentDevice::CurrentDevice(int index, std::nothrow_t) noexcept {
  int before = 0;
  status_ = cudaGetDevice(&before);
  if (status_ == cudaSuccess && before != index) {
    status_ = cudaSetDevice(index);
    to_restore_ = before;
  }
  tolerate(status_);
}

CurrentDevice::~CurrentDevice() {
  if (to_restore_ >= 0) tolerate(cudaSetDevice(to_restore_));
}

Stream make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
  return Stream(stream);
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
