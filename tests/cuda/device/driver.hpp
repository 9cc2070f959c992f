// The CUDA driver's own functions, as a program that manages its contexts uses them.
#pragma once

#include <cudaTypedefs.h>
#include <cuda_runtime_api.h>
#include <gtest/gtest.h>

namespace gpucrypt::test {

template <class Function>
Function driver_function(const char* name) {
  void* function = nullptr;
#if CUDART_VERSION >= 12050
  EXPECT_EQ(cudaGetDriverEntryPointByVersion(name, &function, 11000, cudaEnableDefault), cudaSuccess);
#else
  EXPECT_EQ(cudaGetDriverEntryPoint(name, &function, cudaEnableDefault), cudaSuccess);
#endif
  return reinterpret_cast<Function>(function);
}

inline CUcontext current_context() {
  CUcontext context = nullptr;
  EXPECT_EQ(driver_function<PFN_cuCtxGetCurrent_v4000>("cuCtxGetCurrent")(&context), CUDA_SUCCESS);
  return context;
}

}  // namespace gpucrypt::test
