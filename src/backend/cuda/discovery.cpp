#include "backend/cuda/discovery.hpp"

#include <algorithm>
#include <memory>
#include <string>

#include "backend/cuda/context.hpp"
#include "backend/cuda/cuda_backend.hpp"
#include "engine/gpu_backend.hpp"
#include "gpucrypt/error.hpp"
#include "kernels/cuda/kernel.hpp"

namespace gpucrypt {
namespace cuda {
namespace {

[[noreturn]] void refuse(const std::string& reason) { throw Error(ErrorCode::backend_unavailable, reason); }

std::string version_text(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

std::vector<DeviceInfo> read_properties() {
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); !tolerate(status)) {
    int driver = -1;
    tolerate(cudaDriverGetVersion(&driver));
    if (driver == 0) refuse("no NVIDIA driver is installed");
    if (status != cudaErrorInsufficientDriver || driver < 0) refuse(describe(status));
    refuse("the NVIDIA driver serves CUDA " + version_text(driver) + ", and this build needs one for CUDA " +
           std::to_string(CUDART_VERSION / 1000));
  }
  if (count == 0) refuse(describe(cudaErrorNoDevice));
  std::vector<DeviceInfo> devices;
  for (int index = 0; index < count; ++index) {
    DeviceInfo& info = devices.emplace_back(DeviceInfo{.index = index});
    cudaDeviceProp properties{};
    if (const cudaError_t status = cudaGetDeviceProperties(&properties, index); !tolerate(status)) {
      info.problem = "CUDA could not read the device's properties: " + describe(status);
      continue;
    }
    info.name = properties.name;
    info.compute_capability = 10 * properties.major + properties.minor;
    info.multiprocessors = properties.multiProcessorCount;
    info.memory_bytes = properties.totalGlobalMem;
    info.shared_bytes_per_block = properties.sharedMemPerBlockOptin;
  }
  return devices;
}

std::vector<DeviceInfo> visible_devices(const EngineOptions& options) {
  if (parent_had_a_context()) refuse("this process was forked from one that had opened the GPU");
  if (has_ended()) refuse(why_ended());
  const auto devices = std::make_shared<std::vector<DeviceInfo>>();
  try {
    call_within(kTimeoutsToLoad * device_timeout_seconds(options), [devices] { *devices = read_properties(); });
  } catch (const Error& error) {
    refuse(error.what());
  }
  return *devices;
}

// Fills in the problem, if there is one. Returns whether the device may be of use.
bool try_out(DeviceInfo& info, const EngineOptions& options) {
  if (!info.problem.empty()) return false;
  const auto load_probe = [architecture = info.compute_capability] {
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, probe_kernel().entry),
          "load this build's kernels on an sm_" + std::to_string(architecture) + " device");
    return true;
  };
  try {
    const Context context(info.index, device_timeout_seconds(options));
    context.notice_recovery();
    context.open();
    return context.call(load_probe, kTimeoutsToLoad);
  } catch (const OutOfMemory& error) {
    info.problem = error.what();
    return true;
  } catch (const Error& error) {
    info.problem = error.what();
    return false;
  }
}

}  // namespace

std::vector<DeviceInfo> usable_devices(const EngineOptions& options) {
  const std::vector<DeviceInfo> visible = visible_devices(options);
  std::vector<DeviceInfo> wanted = options.devices.empty() ? visible : std::vector<DeviceInfo>();
  for (const int index : options.devices) {
    if (index >= std::ssize(visible)) {
      refuse("there is no device " + std::to_string(index) + ": CUDA sees " + std::to_string(visible.size()));
    }
    wanted.push_back(visible[static_cast<std::size_t>(index)]);
  }
  std::vector<DeviceInfo> usable;
  std::string problems;
  for (DeviceInfo& info : wanted) {
    if (try_out(info, options)) {
      usable.push_back(info);
    } else {
      problems += (problems.empty() ? "device " : "; device ") + std::to_string(info.index) + ": " + info.problem;
    }
  }
  if (usable.empty() || (!options.devices.empty() && !problems.empty())) refuse(problems);
  return usable;
}

}  // namespace cuda

std::unique_ptr<GpuBackend> open_cuda_backend(const EngineOptions& options, ThreadPool& pool) {
  return std::make_unique<cuda::CudaBackend>(options, pool);
}

std::vector<DeviceInfo> list_cuda_devices(const EngineOptions& options) {
  std::vector<DeviceInfo> devices = cuda::visible_devices(options);
  for (DeviceInfo& info : devices) {
    if (options.devices.empty() || std::ranges::count(options.devices, info.index) != 0) {
      cuda::try_out(info, options);
    } else {
      info.problem = "it is not among the engine's devices";
    }
  }
  return devices;
}

}  // namespace gpucrypt
