// The SIMD kernels over their plain lane twins, which run on any processor.
#pragma once

#include "kernels/cpu/two_digit_kernel.hpp"

namespace gpucrypt::test {

extern const LaneKernel kPlainFp64Kernel;
extern const LaneKernel kPlainIntegerSumsKernel;
extern const LaneKernel kPlainRadix52Kernel;
extern const TwoDigitKernel kPlainFp64TwoDigits;
extern const TwoDigitKernel kPlainRadix52TwoDigits;

}  // namespace gpucrypt::test
