#include "backend/cuda/device_set.hpp"

#include <numeric>
#include <string>

#include "backend/cuda/cuda_backend.hpp"
#include "gpucrypt/error.hpp"

namespace gpucrypt {
namespace {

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

cuda::DeviceSet::DeviceSet(const EngineOptions& options, ThreadPool& pool) : pool_(pool) {
  const std::vector<int> visible = visible_devices();
  const bool named = !options.devices.empty();
  std::string problems;
  for (const int index : named ? options.devices : visible) {
    const std::string label = "device " + std::to_string(index);
    if (index > visible.back()) refuse("there is no " + label + ": CUDA sees " + std::to_string(visible.size()));
    const DeviceInfo info = inspect_device(index, options);
    if (info.problem.empty()) {
      devices_.push_back(owned_.emplace_back(std::make_unique<Device>(info, options.device_memory_limit)).get());
    } else {
      problems += (problems.empty() ? "" : "; ") + label + ": " + info.problem;
    }
  }
  if (devices_.empty() || (named && !problems.empty())) refuse(problems);
}

double cuda::DeviceSet::kernel_seconds() const {
  double seconds = 0;
  for (const Device* device : devices_) seconds += device->kernel_seconds();
  return seconds;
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
