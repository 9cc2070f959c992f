#pragma once

#include <memory>

#include "backend/cuda/cuda_backend.hpp"
#include "primitives/ntru/operations.hpp"

namespace gpucrypt::cuda::ntru {

std::shared_ptr<GpuRunner<gpucrypt::ntru::Convolve>> convolution_runner(CudaBackend& backend);
std::shared_ptr<GpuRunner<gpucrypt::ntru::Encapsulate>> encapsulation_runner(CudaBackend& backend);
std::shared_ptr<GpuRunner<gpucrypt::ntru::Decapsulate>> decapsulation_runner(CudaBackend& backend);

}  // namespace gpucrypt::cuda::ntru
