// The headers of this folder serve the host, SIMD registers and the GPU alike, so they are C++17.
#pragma once

// Static, lest the linker hand a copy built for AVX-512 to a portable caller.
#ifdef __CUDACC__
#define GPUCRYPT_KERNEL_INLINE static __device__ __forceinline__
#else
#define GPUCRYPT_KERNEL_INLINE [[gnu::always_inline]] static inline
#endif
