#include "kernels/cuda/kernel.hpp"

namespace gpucrypt::cuda {

__global__ void probe(int /*unused*/) {}

Kernel<int> probe_kernel() { return make_kernel(probe, "probe"); }

}  // namespace gpucrypt::cuda
