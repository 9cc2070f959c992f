// What a library meets in another program's process: planted faults, stream capture and driver contexts.
// The argument names one case. Each needs two devices.
#include <cudaTypedefs.h>
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <functional>
#include <future>
#include <map>
#include <string>
#include <thread>

#include "check.cuh"

__device__ u32 counter = 5;

__global__ void increment(u32* p) { ++*p; }
__global__ void count(u32* p) { *p = ++counter; }
template <int>
__global__ void unloaded() {}

namespace {

using namespace std::chrono_literals;
using Call = std::function<cudaError_t()>;

void plant(const char* variable, const char* value) {
  reinterpret_cast<void (*)(const char*, const char*)>(dlsym(RTLD_DEFAULT, "ptxrun_plant"))(variable, value);
}

template <class Function>
auto in_another_thread(Function function) {
  return std::async(std::launch::async, function);
}

// Whether `body` returns true in a forked child.
bool in_child(const std::function<bool()>& body) {
  pid_t child = fork();
  if (child == 0) _exit(!body());
  int status;
  return waitpid(child, &status, 0) == child && status == 0;
}

// One of each resource, in the current context.
struct Things {
  Things() {
    OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    OK(cudaEventCreate(&event));
    OK(cudaMallocHost(&host, 4));
    *host = 0;
    OK(cudaEventRecord(event, stream));
    OK(cudaDeviceSynchronize());
  }
  cudaError_t launch() const {
    cudaGetLastError();
    increment<<<1, 1, 0, stream>>>(value);
    return cudaGetLastError();
  }
  cudaError_t send() const { return cudaMemcpyAsync(value, host, 4, cudaMemcpyHostToDevice, stream); }
  cudaError_t fetch() const { return cudaMemcpyAsync(host, value, 4, cudaMemcpyDeviceToHost, stream); }
  u32 read() const {
    OK(fetch());
    OK(cudaStreamSynchronize(stream));
    return *host;
  }

  u32* value = zeros<u32>(1);
  u32* host;
  cudaStream_t stream;
  cudaEvent_t event;
};

cudaError_t allocate() {
  void* pointer;
  return cudaMalloc(&pointer, 4);
}

cudaError_t allocate_pinned() {
  void* pointer;
  return cudaHostAlloc(&pointer, 4, 0);
}

size_t free_memory() {
  size_t free, total;
  OK(cudaMemGetInfo(&free, &total));
  return free;
}

// ---- Planted faults ----

void counts() {
  auto failures = [](const char* rule) {
    plant("PTXRUN_FAIL", rule);
    std::string pattern;
    for (int i = 0; i < 4; i++) pattern += allocate() == cudaErrorMemoryAllocation ? 'x' : '.';
    return pattern;
  };
  CHECK(failures("cudaMalloc:2") == ".x.." && failures("cudaMalloc:2") == ".x..");
  CHECK(failures("cudaMalloc:2-3") == ".xx." && failures("cudaMalloc:3+") == "..xx" && failures("") == "....");
}

void flips() {
  Things things;
  plant("PTXRUN_FLIP", "2-3:33");
  for (u32 expected : {0, 2, 2, 0}) CHECK(things.read() == expected);
  plant("PTXRUN_FLIP_UPLOAD", "2+:4");
  for (u32 expected : {0, 16, 16}) {
    *things.host = 0;
    OK(things.send());
    OK(cudaStreamSynchronize(things.stream));
    CHECK(*things.host == 0 && things.read() == expected);
  }
}

void faulty_device() {
  Things sound;
  OK(cudaSetDevice(1));
  Things faulty;
  plant("PTXRUN_FAULTY_DEVICE", "1");
  plant("PTXRUN_FLIP", "1");
  plant("PTXRUN_FAIL", "cudaMalloc:1");
  plant("PTXRUN_HANG", "1");
  OK(cudaSetDevice(0));
  OK(allocate());
  OK(sound.launch());
  CHECK(sound.read() == 1);
  OK(cudaSetDevice(1));
  CHECK(allocate() == cudaErrorMemoryAllocation && faulty.read() == 1);
  OK(faulty.launch());
  CHECK(cudaStreamQuery(faulty.stream) == cudaErrorNotReady);
  OK(cudaSetDevice(0));
  OK(allocate());
  OK(sound.launch());
  CHECK(sound.read() == 2);
}

void hang() {
  Things things, other, spare;
  plant("PTXRUN_HANG", "2");
  OK(things.launch());
  CHECK(things.read() == 1);
  OK(things.launch());
  OK(cudaEventRecord(things.event, things.stream));
  OK(other.launch());
  cudaFuncAttributes attributes;
  u32 pageable;
  const Call calls[] = {
      [&] { return cudaStreamSynchronize(things.stream); },
      [&] { return cudaStreamSynchronize(other.stream); },
      [&] { return cudaEventSynchronize(things.event); },
      cudaDeviceSynchronize,
      allocate,
      allocate_pinned,
      [&] { return cudaFree(spare.value); },
      [&] { return cudaFreeHost(spare.host); },
      [&] { return cudaMemcpyAsync(&pageable, other.value, 4, cudaMemcpyDeviceToHost, other.stream); },
      [&] { return cudaFuncGetAttributes(&attributes, unloaded<0>); },
      [&] { return cudaFuncSetAttribute(unloaded<0>, cudaFuncAttributeMaxDynamicSharedMemorySize, 0); },
      [&] { return unloaded<0><<<1, 1>>>(), cudaGetLastError(); },
  };
  std::vector<std::future<cudaError_t>> waiting;
  for (const Call& call : calls) waiting.push_back(in_another_thread(call));
  std::this_thread::sleep_for(300ms);
  CHECK(cudaStreamQuery(things.stream) == cudaErrorNotReady && cudaEventQuery(things.event) == cudaErrorNotReady);
  OK(cudaFuncGetAttributes(&attributes, increment));
  CHECK(in_child([] { return true; }));
  for (auto& call : waiting) CHECK(call.wait_for(0s) == std::future_status::timeout);
  plant("PTXRUN_HANG", "");
  for (auto& call : waiting) OK(call.get());
  CHECK(things.read() == 2 && other.read() == 1);
}

void exit_while_hung() {
  plant("PTXRUN_HANG", "1");
  OK(Things().launch());
  std::thread(cudaDeviceSynchronize).detach();
  std::this_thread::sleep_for(50ms);
}

void delay() {
  plant("PTXRUN_DELAY", "cudaMalloc:100,cudaHostAlloc:3600000");
  std::thread(allocate_pinned).detach();
  auto start = std::chrono::steady_clock::now();
  OK(allocate());
  OK(allocate());
  CHECK(std::chrono::steady_clock::now() - start >= 200ms);
}

void sticky() {
  OK(cudaSetDevice(1));
  Things things;
  plant("PTXRUN_FAIL", "cudaLaunchKernel:1:700");
  float milliseconds;
  const Call on_its_objects[] = {
      [&] { return cudaEventQuery(things.event); },
      [&] { return cudaStreamQuery(things.stream); },
      [&] { return cudaEventElapsedTime(&milliseconds, things.event, things.event); },
      [&] { return things.send(); },
  };
  CHECK(things.launch() == cudaErrorIllegalAddress);
  for (int pass = 0; pass < 2; pass++) {
    CHECK(cudaGetLastError() == cudaErrorIllegalAddress && allocate() == cudaErrorIllegalAddress);
    OK(cudaSetDevice(0));
    OK(allocate());
    for (const Call& call : on_its_objects) CHECK(call() == cudaErrorIllegalAddress);
    CHECK(cudaSetDevice(1) == cudaErrorIllegalAddress);
  }
}

void memory_info() {
  void *first, *second;
  plant("PTXRUN_MEMORY_MB", "2");
  OK(cudaMalloc(&first, 1000));
  OK(allocate_pinned());
  CHECK(free_memory() == (2 << 20) - 1000 && cudaMalloc(&second, free_memory() + 1) == cudaErrorMemoryAllocation);
  OK(cudaMalloc(&second, free_memory()));
  CHECK(free_memory() == 0);
  OK(cudaFree(first));
  CHECK(free_memory() == 1000);
  OK(cudaSetDevice(1));
  CHECK(free_memory() == 2 << 20);
}

// ---- Stream capture ----

void graph() {
  Things things;
  cudaGraph_t graph;
  cudaGraphExec_t instance;
  cudaStreamCaptureStatus status;
  size_t nodes;
  OK(cudaStreamBeginCapture(things.stream, cudaStreamCaptureModeGlobal));
  OK(things.send());
  OK(cudaMemsetAsync(things.value, 0, 1, things.stream));
  OK(things.launch());
  OK(things.fetch());
  OK(cudaStreamIsCapturing(things.stream, &status));
  OK(cudaStreamEndCapture(things.stream, &graph));
  OK(cudaGraphGetNodes(graph, nullptr, &nodes));
  CHECK(status == cudaStreamCaptureStatusActive && nodes == 4 && things.read() == 0);
  OK(cudaGraphInstantiate(&instance, graph));
  OK(cudaGraphDestroy(graph));
  for (u32 input : {0x107, 0x207}) {
    *things.host = input;
    OK(cudaGraphLaunch(instance, things.stream));
    OK(cudaStreamSynchronize(things.stream));
    CHECK(*things.host == input - 6);
  }
  OK(cudaGraphExecDestroy(instance));
  CHECK(cudaGraphLaunch(instance, things.stream) == cudaErrorInvalidValue);
}

// The result of a call during a capture, which must be invalidated if and only if the call fails.
cudaError_t during_capture(cudaStream_t stream, cudaStreamCaptureMode mode, const Call& call) {
  cudaGraph_t graph;
  cudaStreamCaptureStatus status;
  OK(cudaStreamBeginCapture(stream, mode));
  cudaError_t result = call();
  OK(cudaStreamIsCapturing(stream, &status));
  CHECK(status == (result ? cudaStreamCaptureStatusInvalidated : cudaStreamCaptureStatusActive));
  CHECK(cudaStreamEndCapture(stream, &graph) == (result ? cudaErrorStreamCaptureInvalidated : cudaSuccess));
  CHECK((graph == nullptr) == (result != cudaSuccess));
  return result;
}

cudaError_t in_mode(cudaStreamCaptureMode mode, const Call& call) {
  OK(cudaThreadExchangeStreamCaptureMode(&mode));
  cudaError_t result = call();
  OK(cudaThreadExchangeStreamCaptureMode(&mode));
  return result;
}

constexpr cudaStreamCaptureMode kGlobal = cudaStreamCaptureModeGlobal, kLocal = cudaStreamCaptureModeThreadLocal,
                                kRelaxed = cudaStreamCaptureModeRelaxed;

void capture_modes() {
  Things captured, other;
  size_t bytes;
  float milliseconds;
  const Call unsafe[] = {
      allocate,
      allocate_pinned,
      [] { return cudaFree(nullptr); },
      [] { return cudaFreeHost(nullptr); },
      [&] { return cudaStreamSynchronize(other.stream); },
      [&] { return cudaStreamQuery(other.stream); },
      [&] { return cudaEventSynchronize(other.event); },
      [&] { return cudaEventQuery(other.event); },
      [&] { return cudaEventElapsedTime(&milliseconds, other.event, other.event); },
      [&] { return cudaMemGetInfo(&bytes, &bytes); },
      [&] { return cudaMemset(other.value, 0, 4); },
  };
  struct Row {
    cudaStreamCaptureMode capture, thread;
    bool allowed_here, allowed_elsewhere;
  };
  const Row rows[] = {{kGlobal, kGlobal, false, false}, {kGlobal, kLocal, false, true}, {kGlobal, kRelaxed, true, true},
                      {kLocal, kGlobal, false, true},   {kLocal, kLocal, false, true},  {kLocal, kRelaxed, true, true},
                      {kRelaxed, kGlobal, true, true},  {kRelaxed, kLocal, true, true}};
  auto outcome = [](bool allowed) { return allowed ? cudaSuccess : cudaErrorStreamCaptureUnsupported; };
  for (const Row& row : rows) {
    for (const Call& call : unsafe) {
      Call here = [&] { return in_mode(row.thread, call); }, elsewhere = [&] { return in_another_thread(here).get(); };
      CHECK(during_capture(captured.stream, row.capture, here) == outcome(row.allowed_here));
      CHECK(during_capture(captured.stream, row.capture, elsewhere) == outcome(row.allowed_elsewhere));
    }
  }
  OK(during_capture(captured.stream, kGlobal, [&] { return other.launch(); }));
}

// What no mode allows.
void capture_conflicts() {
  Things things, other;
  cudaStream_t blocking;
  cudaGraph_t graph;
  OK(cudaStreamCreate(&blocking));
  auto relaxed = [&](const Call& call) { return during_capture(things.stream, kRelaxed, call); };
  CHECK(relaxed(cudaDeviceSynchronize) == cudaErrorStreamCaptureUnsupported);
  CHECK(relaxed([&] { return cudaStreamQuery(things.stream); }) == cudaErrorStreamCaptureUnsupported);
  CHECK(relaxed([&] { return cudaStreamSynchronize(things.stream), things.launch(); }) ==
        cudaErrorStreamCaptureInvalidated);
  CHECK(relaxed([&] { return cudaStreamWaitEvent(things.stream, other.event); }) == cudaErrorStreamCaptureIsolation);
  CHECK(relaxed([&] { return cudaEventRecord(things.event, things.stream), cudaEventQuery(things.event); }) ==
        cudaErrorCapturedEvent);
  CHECK(during_capture(blocking, kRelaxed, [&] { return cudaMemset(other.value, 0, 4); }) ==
        cudaErrorStreamCaptureImplicit);
  CHECK(cudaStreamBeginCapture(nullptr, kGlobal) == cudaErrorStreamCaptureUnsupported);
  OK(cudaStreamBeginCapture(blocking, kLocal));
  CHECK(in_another_thread([&] { return cudaStreamEndCapture(blocking, &graph); }).get() ==
        cudaErrorStreamCaptureWrongThread);
}

// ---- Driver contexts ----

void* entry_point(const char* name) {
  void* function;
  OK(cudaGetDriverEntryPointByVersion(name, &function, 11000, cudaEnableDefault));
  CHECK(function != nullptr);
  return function;
}
#define DRIVER(name, version) reinterpret_cast<PFN_##name##_v##version>(entry_point(#name))
#define DRIVER_OK(...) CHECK((__VA_ARGS__) == CUDA_SUCCESS)

CUcontext current_context() {
  CUcontext context;
  DRIVER_OK(DRIVER(cuCtxGetCurrent, 4000)(&context));
  return context;
}

CUcontext new_context(int ordinal) {
  CUdevice device;
  CUcontext context;
  DRIVER_OK(DRIVER(cuInit, 2000)(0));
  DRIVER_OK(DRIVER(cuDeviceGet, 2000)(&device, ordinal));
  DRIVER_OK(DRIVER(cuCtxCreate, 3020)(&context, 0, device));
  return context;
}

bool primary_is_active(CUdevice device) {
  unsigned flags;
  int active;
  DRIVER_OK(DRIVER(cuDevicePrimaryCtxGetState, 7000)(device, &flags, &active));
  return active != 0;
}

int current_device() {
  int index;
  OK(cudaGetDevice(&index));
  return index;
}

void context_stack() {
  CUcontext primary, popped;
  CUdevice device;
  CHECK(current_device() == 0 && !current_context() && !primary_is_active(0));
  CHECK(DRIVER(cuCtxPopCurrent, 4000)(&popped) == CUDA_ERROR_INVALID_CONTEXT && cudaGetLastError() == cudaSuccess);
  CUcontext own = new_context(1);
  OK(allocate());
  DRIVER_OK(DRIVER(cuCtxGetDevice, 2000)(&device));
  CHECK(current_context() == own && current_device() == 1 && device == 1 && !primary_is_active(1));
  CHECK(in_another_thread(current_context).get() == nullptr);

  DRIVER_OK(DRIVER(cuCtxPushCurrent, 4000)(own));
  OK(cudaSetDevice(0));
  DRIVER_OK(DRIVER(cuDevicePrimaryCtxRetain, 7000)(&primary, 0));
  DRIVER_OK(DRIVER(cuDevicePrimaryCtxRelease, 11000)(0));
  DRIVER_OK(DRIVER(cuCtxPopCurrent, 4000)(&popped));
  CHECK(popped == primary && primary_is_active(0) && current_context() == own && current_device() == 1);
  DRIVER_OK(DRIVER(cuCtxSetCurrent, 4000)(nullptr));
  CHECK(!current_context() && allocate() == cudaSuccess && current_context() == primary);

  DRIVER_OK(DRIVER(cuDevicePrimaryCtxRetain, 7000)(&primary, 1));
  CHECK(primary_is_active(1));
  DRIVER_OK(DRIVER(cuDevicePrimaryCtxRelease, 11000)(1));
  CHECK(!primary_is_active(1) && DRIVER(cuDevicePrimaryCtxRelease, 11000)(1) == CUDA_ERROR_INVALID_CONTEXT);
}

void context_ownership() {
  Things primary;
  auto counted = [](const Things& things) { return count<<<1, 1, 0, things.stream>>>(things.value), things.read(); };
  CHECK(counted(primary) == 6);
  size_t before = free_memory();
  CUcontext context = new_context(0);
  Things own;
  CHECK(counted(own) == 6 && free_memory() < before);
  CHECK(primary.launch() == cudaErrorInvalidResourceHandle);
  CHECK(cudaEventRecord(primary.event, own.stream) == cudaErrorInvalidResourceHandle);
  OK(cudaStreamWaitEvent(own.stream, primary.event));
  DRIVER_OK(in_another_thread([&] { return DRIVER(cuCtxDestroy, 4000)(context); }).get());
  CHECK(allocate() == cudaErrorContextIsDestroyed);
  DRIVER_OK(DRIVER(cuCtxPopCurrent, 4000)(nullptr));
  CHECK(cudaStreamQuery(own.stream) == cudaErrorInvalidResourceHandle);
  CHECK(cudaEventQuery(own.event) == cudaErrorInvalidResourceHandle);
  CHECK(cudaFree(own.value) == cudaErrorInvalidValue && free_memory() == before && counted(primary) == 7);

  context = new_context(0);
  increment<<<1, 1>>>(primary.value);
  CHECK(cudaDeviceSynchronize() == cudaErrorIllegalAddress);
}

void entry_points() {
  void* function;
  cudaDriverEntryPointQueryResult status;
  OK(cudaGetDriverEntryPointByVersion("cuNothing", &function, 11000, cudaEnableDefault, &status));
  CHECK(!function && status == cudaDriverEntryPointSymbolNotFound);
  OK(cudaGetDriverEntryPointByVersion("cuDevicePrimaryCtxRetain", &function, 6000, cudaEnableDefault, &status));
  CHECK(!function && status == cudaDriverEntryPointVersionNotSufficent);
  CHECK(cudaGetDriverEntryPointByVersion("cuInit", &function, 99000, cudaEnableDefault) == cudaErrorInvalidValue);

  CUcontext context;
  OK(cudaGetDriverEntryPoint("cuCtxCreate", &function, cudaEnableDefault));
  DRIVER_OK(reinterpret_cast<PFN_cuCtxCreate_v12050>(function)(&context, nullptr, 0, 1));
  CHECK(current_device() == 1);
  DRIVER_OK(DRIVER(cuCtxDestroy, 4000)(context));
  CHECK(!current_context());
}

void forks() {
  plant("PTXRUN_FAIL", "");  // which is no use of CUDA
  CHECK(in_child([] { return allocate() == cudaSuccess; }));
  CHECK(current_device() == 0);
  CHECK(in_child([] { return allocate() == cudaErrorInitializationError; }));
}

}  // namespace

int main(int, char** argv) {
  const std::map<std::string, void (*)()> cases = {
      {"counts", counts},
      {"flips", flips},
      {"faulty-device", faulty_device},
      {"hang", hang},
      {"exit-while-hung", exit_while_hung},
      {"delay", delay},
      {"sticky", sticky},
      {"memory-info", memory_info},
      {"graph", graph},
      {"capture-modes", capture_modes},
      {"capture-conflicts", capture_conflicts},
      {"context-stack", context_stack},
      {"context-ownership", context_ownership},
      {"entry-points", entry_points},
      {"forks", forks},
  };
  cases.at(argv[1])();
}
