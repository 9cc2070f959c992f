#include "kernels/cpu/ntru/make_kernels.hpp"

namespace gpucrypt {

// SSE2 on x86-64 and NEON on AArch64, which every such processor has.
constinit const NtruKernels kNtruPortable = ntru_lanes::make_kernels<16>("portable");

}  // namespace gpucrypt
