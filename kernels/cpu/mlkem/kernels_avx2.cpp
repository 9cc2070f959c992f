#include "kernels/cpu/mlkem/make_kernels.hpp"

namespace gpucrypt::mlkem {

constinit const Kernels kAvx2Kernels = make_kernels<32>("avx2");

}  // namespace gpucrypt::mlkem
