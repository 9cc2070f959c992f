// Takes the place of src/backend/cuda in a build without nvcc.
#include "engine/gpu_backend.hpp"
#include "gpucrypt/error.hpp"

namespace gpucrypt {
namespace {

[[noreturn]] void refuse() {
  throw Error(ErrorCode::backend_unavailable,
              "this build has no CUDA support (no nvcc was found, or GPUCRYPT_CUDA=OFF)");
}

}  // namespace

std::unique_ptr<GpuBackend> open_cuda_backend(const EngineOptions& /*options*/, ThreadPool& /*pool*/) { refuse(); }

bool has_cuda_context() { return false; }

std::vector<DeviceInfo> list_cuda_devices(const EngineOptions& /*options*/) { refuse(); }

}  // namespace gpucrypt
