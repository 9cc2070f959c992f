#include "backend/cuda/device.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "gpucrypt/error.hpp"

namespace gpucrypt::cuda {

DeviceInfo inspect_device(int index) {
  DeviceInfo info{.index = index};
  try {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, index), "read the device's properties");
    info.name = properties.name;
    info.compute_capability = 10 * properties.major + properties.minor;
    info.multiprocessors = properties.multiProcessorCount;
    info.memory_bytes = properties.totalGlobalMem;
    info.shared_bytes_per_block = properties.sharedMemPerBlockOptin;

    const CurrentDevice current(index);
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, probe_kernel().entry),
          "load this build's kernels on an sm_" + std::to_string(info.compute_capability) + " device");
  } catch (const Error& error) {
    info.problem = error.what();
  }
  return info;
}

Device::Device(DeviceInfo info, std::size_t memory_limit)
    : info_(std::move(info)), workspace_bytes_(std::min(memory_limit, info_.memory_bytes / 2) / kWorkspaces) {}

Device::~Device() {
  const CurrentDevice current(info_.index, std::nothrow);
  workspaces_ = {};
  latest_kernel_end_.reset();
}

// The limit on shared memory belongs to the whole process, so it is always set to the same, largest value.
KernelLimits Device::limits_of(const void* entry) const {
  const std::scoped_lock lock(mutex_);
  if (const auto found = limits_.find(entry); found != limits_.end()) return found->second;
  const CurrentDevice current(info_.index);
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, entry), "load a kernel");
  const std::size_t shared_bytes = info_.shared_bytes_per_block - attributes.sharedSizeBytes;
  check(cudaFuncSetAttribute(entry, cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(shared_bytes)),
        "grant a kernel its shared memory");
  return limits_[entry] = {.threads = attributes.maxThreadsPerBlock, .dynamic_shared_bytes = shared_bytes};
}

bool Device::verdict_on(const Subject& subject, const std::function<bool()>& test) {
  std::unique_lock lock(mutex_);
  Verdict& verdict = verdicts_[subject];
  lock.unlock();
  const std::scoped_lock testing(verdict.mutex);
  if (!verdict.known) verdict.passed = test();
  verdict.known = true;
  return verdict.passed;
}

void Device::reject(const char* kernel_name) const {
  throw Error(ErrorCode::device_failure, std::string("the kernel ") + kernel_name +
                                             " failed its known-answer test on device " + std::to_string(info_.index) +
                                             " (" + info_.name + ")");
}

Workspace* Device::take_workspace(bool wait) {
  std::unique_lock lock(mutex_);
  const auto first_free = [&] { return static_cast<std::size_t>(std::ranges::find(taken_, false) - taken_.begin()); };
  if (wait) workspace_freed_.wait(lock, [&] { return first_free() < kWorkspaces; });
  const std::size_t index = first_free();
  if (index == kWorkspaces) return nullptr;
  if (!workspaces_[index]) {
    const CurrentDevice current(info_.index);
    workspaces_[index] = std::make_unique<Workspace>();
  }
  taken_[index] = true;
  return workspaces_[index].get();
}

void Device::give_back(Workspace& workspace) noexcept {
  const std::scoped_lock lock(mutex_);
  for (std::size_t index = 0; index < kWorkspaces; ++index) {
    if (workspaces_[index].get() == &workspace) taken_[index] = false;
  }
  workspace_freed_.notify_all();
}

std::size_t Device::workspaces_taken() const {
  const std::scoped_lock lock(mutex_);
  return static_cast<std::size_t>(std::ranges::count(taken_, true));
}

// A piece's first event fires while its kernels still queue behind those of another stream.
void Device::count_kernel_time(Workspace& workspace) {
  const auto milliseconds_since = [&](const Event& start) {
    float elapsed = 0;
    check(cudaEventElapsedTime(&elapsed, start.get(), workspace.kernels_ended.get()), "time a kernel");
    return elapsed;
  };
  const std::scoped_lock lock(mutex_);
  float busy = milliseconds_since(workspace.kernels_started);
  if (latest_kernel_end_) {
    busy = std::min(busy, milliseconds_since(latest_kernel_end_));
  } else {
    latest_kernel_end_ = make_event();
  }
  if (busy < 0) return;
  kernel_seconds_ += busy / 1e3;
  std::swap(latest_kernel_end_, workspace.kernels_ended);
}

double Device::kernel_seconds() const {
  const std::scoped_lock lock(mutex_);
  return kernel_seconds_;
}

}  // namespace gpucrypt::cuda
