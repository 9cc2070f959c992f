#pragma once

#include <span>

#include "backend/cpu/cpu_backend.hpp"
#include "base/processor.hpp"
#include "kernels/cpu/lane_kernel.hpp"

namespace gpucrypt {

struct CpuCandidate {
  const LaneKernel* kernel;
  SimdLevel needs;
};

/// This build's kernels, the fastest first.
std::span<const CpuCandidate> cpu_candidates();

/// The first candidate that `level` allows and that passes its known-answer test.
CpuPath choose_cpu_path(std::span<const CpuCandidate> candidates, SimdLevel level);

}  // namespace gpucrypt
