#pragma once

#include <memory>

#include "backend/cuda/cuda_backend.hpp"
#include "primitives/mlkem/operations.hpp"

namespace gpucrypt::cuda::mlkem {

std::shared_ptr<GpuRunner<gpucrypt::mlkem::Generate>> generation_runner(CudaBackend& backend);
std::shared_ptr<GpuRunner<gpucrypt::mlkem::Encapsulate>> encapsulation_runner(CudaBackend& backend);
std::shared_ptr<GpuRunner<gpucrypt::mlkem::Decapsulate>> decapsulation_runner(CudaBackend& backend);

}  // namespace gpucrypt::cuda::mlkem
