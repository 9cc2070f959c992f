#pragma once

#include <memory>
#include <vector>

#include "backend/backend.hpp"
#include "base/thread_pool.hpp"
#include "gpucrypt/engine.hpp"

namespace gpucrypt {

/// What the engine sees of the CUDA back end. No CUDA header is needed to use it.
class GpuBackend : public ArithmeticBackend {
 public:
  /// The summed time of all kernels so far.
  [[nodiscard]] virtual double kernel_seconds() const = 0;
};

/// Opens the devices that `options` names, or all usable ones. Throws ErrorCode::backend_unavailable, with the
/// reason, if there is none or if a named one cannot be used. The back end's own calls throw ErrorCode::device_failure.
std::unique_ptr<GpuBackend> open_cuda_backend(const EngineOptions& options, ThreadPool& pool);

/// Every device that CUDA can see, usable or not. Throws ErrorCode::backend_unavailable if CUDA cannot list them.
std::vector<DeviceInfo> list_cuda_devices();

}  // namespace gpucrypt
