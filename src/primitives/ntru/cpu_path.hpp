// Choosing NTRU's kernels for this processor, and giving them memory.
#pragma once

#include <cstdint>

#include "base/kernel_scratch.hpp"
#include "base/processor.hpp"
#include "kernels/cpu/ntru/kernels.hpp"

namespace gpucrypt {

/// Scratch memory for one thread's calls on a ring of n coefficients.
struct NtruScratch : KernelScratch {
  NtruScratch(const NtruKernels& kernels, int n)
      : KernelScratch(ntru_scratch_vectors(n) * kernels.lanes * sizeof(std::uint16_t)) {}
};

/// The known-answer test of all of a path's kernels.
bool gives_known_answers(const NtruKernels& kernels);

/// The widest kernels that the level allows and that pass their test, which runs once in a process.
/// Throws ErrorCode::backend_unavailable if not even the portable ones do.
const NtruKernels& ntru_kernels(SimdLevel level);

}  // namespace gpucrypt
