#include <immintrin.h>

#include "kernels/cpu/ntru/make_kernels.hpp"

namespace gpucrypt {
namespace {

// The only line that the tests cannot run on a processor without AVX-512. They give the rest a plain twin of it.
struct PermuteWords {
  static constexpr bool kExists = true;
  template <class V>
  static V from(V table, V indices) {
    return reinterpret_cast<V>(
        _mm512_permutexvar_epi16(reinterpret_cast<__m512i>(indices), reinterpret_cast<__m512i>(table)));
  }
};

}  // namespace

constinit const NtruKernels kNtruAvx512 = ntru_lanes::make_kernels<64, PermuteWords>("avx512");

}  // namespace gpucrypt
