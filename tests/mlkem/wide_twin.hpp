#pragma once

#include "kernels/cpu/mlkem/kernels.hpp"

namespace gpucrypt::test {

/// The AVX-512 kernels in the baseline's instructions. Their products are the plain C++ that runs off x86-64.
extern const mlkem::Kernels kMlKemWideTwin;

}  // namespace gpucrypt::test
