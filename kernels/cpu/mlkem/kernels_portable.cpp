#include "kernels/cpu/mlkem/make_kernels.hpp"

namespace gpucrypt::mlkem {

constinit const Kernels kPortableKernels = make_kernels<16>("portable");

}  // namespace gpucrypt::mlkem
