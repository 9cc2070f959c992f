#pragma once

#include "gpucrypt/study.hpp"
#include "primitives/ntru/convolution.hpp"

namespace gpucrypt::study {

/// The call, whose r is ternary, by a method.
void multiply(const Engine& engine, ntru::ConvolutionCall call, Method method, Results& results);

/// The same for an h of trits. The results are right mod 3 if they are read as signed 16-bit numbers.
void multiply_mod_3(const Engine& engine, ntru::ConvolutionCall call, Method method, Results& results);

}  // namespace gpucrypt::study
