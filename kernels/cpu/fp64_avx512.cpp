// Eight doubles in a register, for processors that have AVX-512 without IFMA. fp64_avx2.cpp is the same in four.
#include <immintrin.h>

#include "kernels/cpu/fp64_two_digits.hpp"

namespace gpucrypt {
namespace {

struct Avx512Doubles {
  static constexpr std::size_t kWidth = 8;
  __m512d value;

  static Avx512Doubles all(double x) { return {_mm512_set1_pd(x)}; }
  static Avx512Doubles load(const LaneWord* words) { return {_mm512_load_pd(words)}; }
  void store(LaneWord* words) const { _mm512_store_pd(words, value); }
};
using Lanes = Avx512Doubles;

Lanes operator+(Lanes a, Lanes b) { return {_mm512_add_pd(a.value, b.value)}; }
Lanes operator-(Lanes a, Lanes b) { return {_mm512_sub_pd(a.value, b.value)}; }
Lanes operator*(Lanes a, Lanes b) { return {_mm512_mul_pd(a.value, b.value)}; }
Lanes operator^(Lanes a, Lanes b) { return {_mm512_xor_pd(a.value, b.value)}; }
Lanes multiply_add(Lanes a, Lanes b, Lanes c) { return {_mm512_fmadd_pd(a.value, b.value, c.value)}; }

// With 32 registers the compiler needs no help here.
GPUCRYPT_ALWAYS_INLINE void add_split_product(Lanes& high, Lanes& low, const LaneWord* x, Lanes y) {
  const Lanes sum = multiply_add(Lanes::load(x), y, high);
  low = low + multiply_add(Lanes::load(x), y, high - sum);
  high = sum;
}

// The empty asm hides that the mask came from a mask register, which a compiler could use for a masked load.
Lanes mask_where_equal(Lanes words, LaneWord word) {
  const __m512i wanted = _mm512_set1_epi64(static_cast<long long>(word));
  __m512i mask = _mm512_movm_epi64(_mm512_cmpeq_epi64_mask(_mm512_castpd_si512(words.value), wanted));
  asm("" : "+v"(mask));
  return {_mm512_castsi512_pd(mask)};
}
Lanes or_masked(Lanes a, Lanes b, Lanes mask) { return {_mm512_or_pd(a.value, _mm512_and_pd(b.value, mask.value))}; }

}  // namespace

constinit const LaneKernel kAvx512Kernel = fp64::Montgomery<Lanes>::kernel("avx512", &kAvx2Kernel);
constinit const TwoDigitKernel kAvx512TwoDigits = fp64::TwoDigits<Lanes>::kernel("avx512");

}  // namespace gpucrypt
