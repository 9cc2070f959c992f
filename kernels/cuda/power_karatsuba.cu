// The tensor kernel, with Karatsuba's products.
#include "kernels/cuda/thread/karatsuba.cuh"
#include "kernels/cuda/warp/tensor_power.cuh"

namespace gpucrypt::cuda {

// Given launch bounds alone, ptxas overlaps the three squares as far as registers allow. On sm_90 the kernel's budget
// is the registers of power_by_matrix, which CUDA 12.4 and later can enforce. On sm_80 the same bound would spill.
#if __CUDA_ARCH__ == 900 && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1204
#define GPUCRYPT_BOUNDS(warps, registers) __maxnreg__(registers)
#else
#define GPUCRYPT_BOUNDS(warps, registers) __launch_bounds__((warps) * kWarpSize, 1)
#endif

template <int N, int Warps, int Registers>
__global__ void GPUCRYPT_BOUNDS(Warps, Registers) power_by_karatsuba(const PowerArguments batch) {
  tensor_power<N, Karatsuba>(batch);
}

template <int N, int Warps, int Registers>
static PowerKernel describe() {
  return describe_tensor_kernel<N, Warps>(power_by_karatsuba<N, Warps, Registers>, "power_by_karatsuba");
}

PowerKernel karatsuba_power_kernel(int limbs) {
  return with_lane_limbs(limbs, {describe<48, 8, 202>(), describe<64, 8, 240>()});
}

}  // namespace gpucrypt::cuda
