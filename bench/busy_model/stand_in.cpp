#include "stand_in.hpp"

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <ctime>
#include <memory>
#include <mutex>
#include <string_view>
#include <thread>
#include <utility>

#include "backend/cuda/allocation.hpp"
#include "backend/cuda/checksum.hpp"
#include "base/clock.hpp"
#include "kernels/cuda/modular.hpp"
#include "primitives/rsa/cuda/crt_job.hpp"

namespace gpucrypt::stand_in {
namespace {

using namespace cuda;

constexpr int kMultiprocessors = 132;
constexpr double kCopyBytesPerSecond = 55e9;
constexpr double kLaunchSeconds = 9e-6;

// Times are those of model_seconds().
struct ModelStream {
  double ends_at = 0;
  // Of the piece under way.
  ByteView uploaded{};
  std::size_t summed_bytes = 0;
  VerifyArguments verified{};
};

std::mutex mutex;
std::array<double, kMultiprocessors> multiprocessor_free_at;
double slowdown = 1;
bool is_timed = false;
thread_local double seconds_as_card = 0;

double thread_seconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

ModelStream& model(cudaStream_t stream) { return *reinterpret_cast<ModelStream*>(stream); }
double& time_of(cudaEvent_t event) { return *reinterpret_cast<double*>(event); }
double next_start(const ModelStream& stream) { return std::max(stream.ends_at, model_seconds()); }

// Nothing for a kernel that is no power.
double seconds_of_block(const void* entry, unsigned threads) {
  // A full block's rate, and the least time for a block, with few warps.
  const auto seconds = [&](int threads_per_power, double powers_per_second, double least) {
    return std::max(static_cast<double>(kMultiprocessors) * threads / threads_per_power / powers_per_second, least);
  };
  if (entry == tensor_power_kernel(32).entry) return seconds(1, kPowersPerSecond, 5.0e-3);
  if (entry == rows_power_kernel(32).entry) return seconds(1, 3.29e6, 7.7e-3);
  for (const int lane_limbs : {2, 4, 8, 16}) {
    if (entry == team_power_kernel(lane_limbs).entry) return seconds(32 / lane_limbs, 2.601e6, 1.5e-3);
  }
  return 0;
}

// Each block takes the multiprocessor that is free first.
void schedule(ModelStream& stream, unsigned blocks, double seconds) {
  const double start = stream.ends_at = next_start(stream) + kLaunchSeconds;
  for (unsigned block = 0; seconds > 0 && block < blocks; ++block) {
    double& free_at = *std::ranges::min_element(multiprocessor_free_at);
    free_at = std::max(free_at, start) + seconds;
    stream.ends_at = std::max(stream.ends_at, free_at);
  }
}

// The output is zeros already, since pinned memory is wiped after each piece.
void answer(ModelStream& stream, std::uint8_t* output) {
  const double start = thread_seconds();
  const auto count = static_cast<std::size_t>(std::exchange(stream.verified.count, 0));
  if (count != 0) {  // CrtJob ends its input with the checksums that it expects
    const auto* expected = reinterpret_cast<const u64*>(std::to_address(stream.uploaded.end()) -
                                                        round_up(count * sizeof(u64), kAlignment));
    auto* sums = at<CrtChecksums>(output, address_of(stream.verified.sums) - address_of(stream.verified.results));
    const u64 of_zero = checksum({});
    for (std::size_t i = 0; i < count; ++i) sums[i] = {.input = expected[i], .result = of_zero};
  }
  const ByteView summed(stream.uploaded.data(), std::exchange(stream.summed_bytes, 0));
  for (std::size_t chunk = 0; chunk * kChunkBytes < summed.size(); ++chunk) {
    reinterpret_cast<u64*>(output + summed.size() - stream.uploaded.size())[chunk] = chunk_checksum(summed, chunk);
  }
  seconds_as_card += thread_seconds() - start;
}

template <class Value>
cudaError_t give(Value* out, Value value) {
  *out = value;
  return cudaSuccess;
}

CUresult get_context(CUcontext* context) { return *context = reinterpret_cast<CUcontext>(&mutex), CUDA_SUCCESS; }
CUresult push_or_pop_context(void* /*context*/) { return CUDA_SUCCESS; }

cudaError_t find_in_driver(std::string_view name, void** function) {
  return give(function, name == "cuCtxGetCurrent" ? reinterpret_cast<void*>(get_context)
                                                  : reinterpret_cast<void*>(push_or_pop_context));
}

cudaError_t describe_card(cudaDeviceProp* properties) {
  *properties = {};
  properties->major = 9;
  properties->multiProcessorCount = kMultiprocessors;
  properties->totalGlobalMem = std::size_t{80} << 30;
  properties->sharedMemPerBlockOptin = 227 << 10;
  return cudaSuccess;
}

}  // namespace

void slow_down(unsigned times) { slowdown = times; }
double model_seconds() { return steady_seconds() / slowdown; }

void take_time(bool on) { is_timed = on; }
bool takes_time() { return is_timed; }

// A thread that the machine has held up longer than that does not catch up, so a busy machine only lowers the result.
void keep_pace() {
  thread_local double last_time = model_seconds();
  thread_local double last_used = host_seconds();
  const double ahead = last_time + (host_seconds() - last_used) - model_seconds();
  if (is_timed && ahead > 0) std::this_thread::sleep_for(std::chrono::duration<double>(slowdown * ahead));
  last_time = model_seconds();
  last_used = host_seconds();
}

double host_seconds() { return thread_seconds() - seconds_as_card; }

// NOLINTBEGIN(bugprone-reserved-identifier, misc-unused-parameters): the linker chooses these names
extern "C" {
cudaError_t __wrap_cudaGetDeviceCount(int* count) { return keep_pace(), give(count, 1); }  // each use begins so
cudaError_t __wrap_cudaGetDeviceProperties(cudaDeviceProp* properties, int) { return describe_card(properties); }
cudaError_t __wrap_cudaGetDeviceProperties_v2(cudaDeviceProp* properties, int) { return describe_card(properties); }
cudaError_t __wrap_cudaSetDevice(int) { return cudaSuccess; }
cudaError_t __wrap_cudaGetDriverEntryPoint(const char* name, void** function) { return find_in_driver(name, function); }
cudaError_t __wrap_cudaGetDriverEntryPointByVersion(const char* name, void** function) {
  return find_in_driver(name, function);
}
cudaError_t __wrap_cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode*) { return cudaSuccess; }
cudaError_t __wrap_cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void*) {
  return give(&attributes->ptxVersion, 90);
}
cudaError_t __wrap_cudaFuncSetAttribute(const void*, cudaFuncAttribute, int) { return cudaSuccess; }

// Device memory is never touched, so it takes only addresses.
cudaError_t __wrap_cudaMemGetInfo(size_t* free, size_t*) { return give(free, std::size_t{80} << 30); }
cudaError_t __wrap_cudaMalloc(void** memory, size_t bytes) { return give(memory, std::malloc(bytes)); }
cudaError_t __wrap_cudaHostAlloc(void** memory, size_t bytes, unsigned) { return give(memory, std::calloc(bytes, 1)); }
cudaError_t __wrap_cudaFree(void* memory) { return std::free(memory), cudaSuccess; }
cudaError_t __wrap_cudaFreeHost(void* memory) { return std::free(memory), cudaSuccess; }
cudaError_t __wrap_cudaMemsetAsync(void*, int, size_t, cudaStream_t) { return cudaSuccess; }

cudaError_t __wrap_cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned) {
  return give(stream, reinterpret_cast<cudaStream_t>(new ModelStream));
}
cudaError_t __wrap_cudaStreamDestroy(cudaStream_t stream) { return delete &model(stream), cudaSuccess; }
cudaError_t __wrap_cudaStreamQuery(cudaStream_t stream) {
  keep_pace();
  const std::scoped_lock lock(mutex);
  return is_timed && model_seconds() < model(stream).ends_at ? cudaErrorNotReady : cudaSuccess;
}
cudaError_t __wrap_cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned) {
  const std::scoped_lock lock(mutex);
  return give(&model(stream).ends_at, std::max(model(stream).ends_at, time_of(event)));
}

cudaError_t __wrap_cudaEventCreateWithFlags(cudaEvent_t* event, unsigned) {
  return give(event, reinterpret_cast<cudaEvent_t>(new double(0)));
}
cudaError_t __wrap_cudaEventDestroy(cudaEvent_t event) { return delete &time_of(event), cudaSuccess; }
cudaError_t __wrap_cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  const std::scoped_lock lock(mutex);
  return give(&time_of(event), next_start(model(stream)));
}
cudaError_t __wrap_cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return give(milliseconds, static_cast<float>(1e3 * (time_of(end) - time_of(start))));
}
cudaError_t __wrap_cudaEventElapsedTime_v2(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return __wrap_cudaEventElapsedTime(milliseconds, start, end);
}

cudaError_t __wrap_cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  keep_pace();
  if (kind == cudaMemcpyHostToDevice) model(stream).uploaded = {from, bytes};
  if (kind == cudaMemcpyDeviceToHost) answer(model(stream), static_cast<std::uint8_t*>(to));
  const std::scoped_lock lock(mutex);
  return give(&model(stream).ends_at, next_start(model(stream)) + static_cast<double>(bytes) / kCopyBytesPerSecond);
}

cudaError_t __wrap_cudaLaunchKernel(const void* entry, dim3 grid, dim3 block, void** arguments, size_t,
                                    cudaStream_t stream) {
  keep_pace();
  if (entry == checksum_kernel().entry) model(stream).summed_bytes = static_cast<ChecksumArguments*>(*arguments)->bytes;
  if (entry == verify_results_kernel().entry) model(stream).verified = *static_cast<VerifyArguments*>(*arguments);
  const std::scoped_lock lock(mutex);
  if (is_timed) schedule(model(stream), grid.x, seconds_of_block(entry, block.x));
  return cudaSuccess;
}
}
// NOLINTEND(bugprone-reserved-identifier, misc-unused-parameters)

}  // namespace gpucrypt::stand_in
