#include "kernels/cpu/ntru/make_kernels.hpp"

namespace gpucrypt {

constinit const NtruKernels kNtruAvx2 = ntru_lanes::make_kernels<32>("avx2");

}  // namespace gpucrypt
