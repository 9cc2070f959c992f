#pragma once

#include <memory>

#include "backend/cuda/cuda_backend.hpp"
#include "primitives/rsa/crt.hpp"

namespace gpucrypt::cuda {

std::shared_ptr<GpuRunner<Crt>> crt_runner(CudaBackend& backend);

}  // namespace gpucrypt::cuda
