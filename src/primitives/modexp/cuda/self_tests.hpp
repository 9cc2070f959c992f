// The test that each kernel must pass on a device, at each size, before it is given anyone's numbers. Exponents are
// short, the kernel runs as it does for a batch, and GMP gives the answers. The device keeps each verdict.
#pragma once

#include "primitives/rsa/cuda/crt_job.hpp"
#include "backend/cuda/device.hpp"
#include "base/thread_pool.hpp"
#include "kernels/cuda/modular.hpp"

namespace gpucrypt::cuda {

bool is_proven(const PowerKernel& kernel, int limbs, Device& device, ThreadPool& pool);

/// These throw ErrorCode::device_failure if a kernel fails.
void prove(const PowerKernel& kernel, int limbs, Device& device, ThreadPool& pool);
void prove(const PlanKernel& kernel, int limbs, Device& device, ThreadPool& pool);
/// Both kernels, and the small ones around them, which must also refuse a wrong result.
void prove(const CrtKernels& kernels, const KeyLayout& layout, Device& device, ThreadPool& pool);

}  // namespace gpucrypt::cuda
