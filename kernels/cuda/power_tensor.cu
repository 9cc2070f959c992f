// The tensor kernel, with schoolbook products.
#include "kernels/cuda/warp/tensor_power.cuh"

namespace gpucrypt::cuda {

template <int N, int Warps>
__global__ void __launch_bounds__(Warps* kWarpSize, 1) power_by_matrix(const PowerArguments batch) {
  tensor_power<N, Schoolbook>(batch);
}

template <int N, int Warps>
static PowerKernel describe() {
  return describe_tensor_kernel<N, Warps>(power_by_matrix<N, Warps>, "power_by_matrix");
}

PowerKernel tensor_power_kernel(int limbs) {
  return with_lane_limbs(limbs, {describe<32, 12>(), describe<48, 8>(), describe<64, 8>()});
}

}  // namespace gpucrypt::cuda
