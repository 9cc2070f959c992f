#pragma once

#include <span>
#include <string>

#include "base/processor.hpp"
#include "kernels/cpu/lane_kernel.hpp"
#include "kernels/cpu/limb_routines.hpp"

namespace gpucrypt {

/// The modular arithmetic that the CPU back end uses.
struct CpuPath {
  const LaneKernel* kernel = nullptr;  ///< null for the portable path
  std::string name = "portable";
  std::string note{};  ///< why no faster path is in use
};

/// choose_cpu_path() among this build's kernels, once in a process for each level.
const CpuPath& cpu_path(SimdLevel level);

struct CpuCandidate {
  const LaneKernel* kernel;
  SimdLevel needs;
};

/// This build's kernels, the fastest first.
std::span<const CpuCandidate> cpu_candidates();

/// The first candidate that `level` allows and that passes its known-answer test.
CpuPath choose_cpu_path(std::span<const CpuCandidate> candidates, SimdLevel level);

/// Whether the processor has what kAdxRoutines need beyond AVX2.
bool supports_adx();

/// For items that do not go into lanes: kAdxRoutines if they can run and pass a known-answer test, else GMP's.
/// Call it only where AVX2 is allowed.
const LimbRoutines& fastest_limb_routines();

}  // namespace gpucrypt
