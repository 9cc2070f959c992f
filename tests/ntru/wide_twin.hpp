#pragma once

#include "kernels/cpu/ntru/kernels.hpp"

namespace gpucrypt::test {

/// The AVX-512 kernels' source, with their 32 lanes, compiled for any processor.
extern const NtruKernels kWideTwin;

}  // namespace gpucrypt::test
