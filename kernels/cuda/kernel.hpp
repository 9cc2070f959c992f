// How a .cu file hands a kernel to the host code, which nvcc does not compile. Plain C++17.
#pragma once

namespace gpucrypt::cuda {

/// A __global__ function whose one parameter is an `Arguments`. The driver keeps copies of parameters, so they hold
/// sizes and addresses, and never a secret.
template <class Arguments>
struct Kernel {
  const void* entry = nullptr;
  const char* name = "";  ///< for messages
};

#ifdef __CUDACC__
template <class Arguments>
Kernel<Arguments> make_kernel(void (*function)(Arguments), const char* name) {
  return {reinterpret_cast<const void*>(function), name};
}
#endif

inline constexpr int kWarpSize = 32;

/// Does nothing. A device that can load it can load every kernel of this build.
Kernel<int> probe_kernel();

}  // namespace gpucrypt::cuda
