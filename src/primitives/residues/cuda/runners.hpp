#pragma once

#include <memory>

#include "backend/cuda/cuda_backend.hpp"
#include "primitives/residues/operations.hpp"

namespace gpucrypt::cuda::residues {

std::shared_ptr<GpuRunner<gpucrypt::residues::Elementwise>> elementwise_runner(CudaBackend& backend);
std::shared_ptr<GpuRunner<gpucrypt::residues::Power>> power_runner(CudaBackend& backend);
std::shared_ptr<GpuRunner<gpucrypt::residues::ListProduct>> list_product_runner(CudaBackend& backend);
std::shared_ptr<GpuRunner<gpucrypt::residues::TableProduct>> table_product_runner(CudaBackend& backend);

}  // namespace gpucrypt::cuda::residues
