#include "kernels/cpu/mlkem/make_kernels.hpp"

namespace gpucrypt::mlkem {

constinit const Kernels kAvx512Kernels = make_kernels<64>("avx512");

}  // namespace gpucrypt::mlkem
