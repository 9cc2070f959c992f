#include "backend/cuda/device.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "gpucrypt/error.hpp"

namespace gpucrypt::cuda {

void Workspace::abandon() noexcept {
  tolerate(device.wipe(stream.get()));
  tolerate(cudaStreamSynchronize(stream.get()));
  pinned.wipe(stream.get());
}

DeviceInfo inspect_device(int index, const EngineOptions& options) {
  DeviceInfo info{.index = index};
  try {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, index), "read the device's properties");
    info.name = properties.name;
    info.compute_capability = 10 * properties.major + properties.minor;
    info.multiprocessors = properties.multiProcessorCount;
    info.memory_bytes = properties.totalGlobalMem;
    info.shared_bytes_per_block = properties.sharedMemPerBlockOptin;
    if (!options.devices.empty() && std::ranges::count(options.devices, index) == 0) {
      info.problem = "it is not among the engine's devices";
      return info;
    }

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
int Device::load_entry(const void* entry) const {
  const std::scoped_lock lock(mutex_);
  if (const auto found = architectures_.find(entry); found != architectures_.end()) return found->second;
  const CurrentDevice current(info_.index);
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, entry), "load a kernel");
  const std::size_t shared_bytes = info_.shared_bytes_per_block - attributes.sharedSizeBytes;
  check(cudaFuncSetAttribute(entry, cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(shared_bytes)),
        "grant a kernel its shared memory");
  return architectures_[entry] = attributes.ptxVersion;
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

Device::Lease Device::take_workspace(bool wait) {
  std::unique_lock lock(mutex_);
  const auto first_free = [&] { return static_cast<std::size_t>(std::ranges::find(taken_, false) - taken_.begin()); };
  if (!wait && (tickets_served_ != tickets_drawn_ || first_free() == kWorkspaces)) return nullptr;
  const std::size_t ticket = tickets_drawn_++;
  workspace_freed_.wait(lock, [&] { return tickets_served_ == ticket && first_free() < kWorkspaces; });
  ++tickets_served_;
  workspace_freed_.notify_all();
  const std::size_t index = first_free();
  if (!workspaces_[index]) {
    const CurrentDevice current(info_.index);
    workspaces_[index] = std::make_unique<Workspace>();
  }
  taken_[index] = true;
  return {workspaces_[index].get(), {this}};
}

void Device::give_back(const Workspace* workspace) noexcept {
  const std::scoped_lock lock(mutex_);
  for (std::size_t index = 0; index < kWorkspaces; ++index) {
    if (workspaces_[index].get() == workspace) taken_[index] = false;
  }
  workspace_freed_.notify_all();
}

std::size_t Device::workspaces_taken() const {
  const std::scoped_lock lock(mutex_);
  return static_cast<std::size_t>(std::ranges::count(taken_, true));
}

std::size_t Device::callers_waiting() const {
  const std::scoped_lock lock(mutex_);
  return tickets_drawn_ - tickets_served_;
}

// A piece's first event fires while its kernels still queue behind those of another stream.
void Device::count_kernel_time(Workspace& workspace) {
  const std::scoped_lock lock(mutex_);
  double busy = seconds_between(workspace.kernels_started, workspace.kernels_ended);
  if (latest_kernel_end_) {
    busy = std::min(busy, seconds_between(latest_kernel_end_, workspace.kernels_ended));
  } else {
    latest_kernel_end_ = make_event();
  }
  if (busy < 0) return;
  kernel_seconds_ += busy;
  std::swap(latest_kernel_end_, workspace.kernels_ended);
}

double Device::kernel_seconds() const {
  const std::scoped_lock lock(mutex_);
  return kernel_seconds_;
}

}  // namespace gpucrypt::cuda
