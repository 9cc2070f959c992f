#include "backend/cuda/device_set.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <memory_resource>
#include <numeric>
#include <string>

#include "backend/cuda/cuda_backend.hpp"
#include "gpucrypt/error.hpp"

namespace gpucrypt {
namespace {

// One failure may be a passing lack of memory.
constexpr unsigned kMaxFailuresInARow = 3;

[[noreturn]] void refuse(const std::string& reason) { throw Error(ErrorCode::backend_unavailable, reason); }

std::vector<int> visible_devices() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (!cuda::tolerate(status)) {
    int driver = 0;
    const bool no_driver = cuda::tolerate(cudaDriverGetVersion(&driver)) && driver == 0;
    refuse(no_driver ? "no NVIDIA driver is installed" : cuda::describe(status));
  }
  if (count == 0) refuse(cuda::describe(cudaErrorNoDevice));
  std::vector<int> indices(static_cast<std::size_t>(count));
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

}  // namespace

cuda::DeviceSet::DeviceSet(const EngineOptions& options, ThreadPool& pool)
    : pool_(pool), log_(options.log), cpu_takes_over_(options.backend == Backend::automatic) {
  const std::vector<int> visible = visible_devices();
  const bool named = !options.devices.empty();
  std::string problems;
  for (const int index : named ? options.devices : visible) {
    const std::string label = "device " + std::to_string(index);
    if (index > visible.back()) refuse("there is no " + label + ": CUDA sees " + std::to_string(visible.size()));
    const DeviceInfo info = inspect_device(index, options);
    if (info.problem.empty()) {
      devices_.push_back(owned_.emplace_back(std::make_unique<Device>(info, options.device_memory_limit)).get());
      health_[devices_.back()] = {};
    } else {
      problems += (problems.empty() ? "" : "; ") + label + ": " + info.problem;
    }
  }
  if (devices_.empty() || (named && !problems.empty())) refuse(problems);
}

void cuda::DeviceSet::run(Job& job) {
  std::array<std::byte, 512> room;  // spares the heap
  std::pmr::monotonic_buffer_resource memory(room.data(), room.size());
  std::pmr::vector<Device*> left(&memory);
  std::ranges::copy_if(devices_, std::back_inserter(left), [&](const Device* device) { return !is_given_up(*device); });
  if (left.empty()) throw Error(ErrorCode::device_failure, "every device is given up");

  std::pmr::vector<const Device*> used(&memory);  // the latest last
  const auto turning_to = [&used](const Device& device) {
    std::erase(used, &device);
    used.push_back(&device);
  };
  while (true) {
    try {
      run_job(job, left, pool_, turning_to);
      break;
    } catch (const OverMemoryLimit& error) {
      std::erase(left, used.back());  // another may have more memory
      used.clear();
      if (!left.empty()) continue;
      if (cpu_takes_over_ && !limit_logged_.test_and_set())
        log_line(log_, {error.what(), "; such work runs on the CPU"});
      throw;
    } catch (const Error& error) {
      if (error.code() != ErrorCode::device_failure || used.empty()) throw;
      std::erase(left, used.back());
      count_failure(*used.back(), error, !left.empty());
      if (left.empty()) throw;
      used.clear();
    }
  }
  const std::scoped_lock lock(mutex_);
  for (const Device* device : used) health_.at(device).failures_in_a_row = 0;
}

// Under Backend::cuda the last device stays, so that each call gets the true reason, or succeeds after all.
void cuda::DeviceSet::count_failure(const Device& device, const Error& error, bool others_left) {
  std::unique_lock lock(mutex_);
  Health& health = health_.at(&device);
  ++health.failures;
  const auto in_use = std::ranges::count_if(health_, [](const auto& entry) { return !entry.second.given_up; });
  const bool give_up =
      ++health.failures_in_a_row >= kMaxFailuresInARow && !health.given_up && (cpu_takes_over_ || in_use > 1);
  if (give_up) health.given_up = true;
  lock.unlock();

  const std::string name = "device " + std::to_string(device.info().index);
  const char* sequel = others_left       ? "; its work moves to another device"
                       : cpu_takes_over_ ? "; its work moves to the CPU"
                                         : "; no other device is left for its work";
  log_line(log_, {name, " failed: ", error.what(), sequel});
  if (give_up) log_line(log_, {name, " is given up after repeated failures"});
}

bool cuda::DeviceSet::is_given_up(const Device& device) const {
  const std::scoped_lock lock(mutex_);
  return health_.at(&device).given_up;
}

std::vector<DeviceCounters> cuda::DeviceSet::counters() const {
  const std::scoped_lock lock(mutex_);
  std::vector<DeviceCounters> all;
  for (const Device* device : devices_) {
    const Health& health = health_.at(device);
    all.push_back({device->info().index, device->kernel_seconds(), health.failures, health.given_up});
  }
  return all;
}

std::unique_ptr<GpuBackend> open_cuda_backend(const EngineOptions& options, ThreadPool& pool) {
  return std::make_unique<cuda::CudaBackend>(options, pool);
}

std::vector<DeviceInfo> list_cuda_devices(const EngineOptions& options) {
  std::vector<DeviceInfo> devices;
  for (const int index : visible_devices()) devices.push_back(cuda::inspect_device(index, options));
  return devices;
}

}  // namespace gpucrypt
