// Four doubles in an AVX2 register. PlainDoubles in plain_lanes.hpp is its twin, and says what each operation does.
#include <immintrin.h>

#include "kernels/cpu/fp64_pair.hpp"
#include "kernels/cpu/fp64_two_digits.hpp"

namespace gpucrypt {
namespace {

struct Avx2Doubles {
  static constexpr std::size_t kWidth = 4;
  __m256d value;

  static Avx2Doubles all(double x) { return {_mm256_set1_pd(x)}; }
  static Avx2Doubles load(const LaneWord* words) { return {*reinterpret_cast<const __m256d*>(words)}; }
  void store(LaneWord* words) const { *reinterpret_cast<__m256d*>(words) = value; }
  static Avx2Doubles limb_in_all(const LaneWord* pair) {
    return {_mm256_broadcast_pd(reinterpret_cast<const __m128d*>(pair))};
  }
};
using Lanes = Avx2Doubles;

Lanes operator+(Lanes a, Lanes b) { return {_mm256_add_pd(a.value, b.value)}; }
Lanes operator-(Lanes a, Lanes b) { return {_mm256_sub_pd(a.value, b.value)}; }
Lanes operator*(Lanes a, Lanes b) { return {_mm256_mul_pd(a.value, b.value)}; }
Lanes operator^(Lanes a, Lanes b) { return {_mm256_xor_pd(a.value, b.value)}; }
Lanes multiply_add(Lanes a, Lanes b, Lanes c) { return {_mm256_fmadd_pd(a.value, b.value, c.value)}; }
Lanes limb_up(Lanes below, Lanes x) { return {_mm256_permute2f128_pd(below.value, x.value, 0x21)}; }

// Given intrinsics, g++ moves the sums from register to register and spills them, and the loops are short of issue
// slots. This way each sum stays where it is.
GPUCRYPT_ALWAYS_INLINE void add_split_product(Lanes& high, Lanes& low, const LaneWord* x, Lanes y) {
  __m256d error;
  asm volatile(
      "vmovapd %[high], %[error]\n\t"
      "vfmadd231pd %[x], %[y], %[high]\n\t"
      "vsubpd %[high], %[error], %[error]\n\t"
      "vfmadd231pd %[x], %[y], %[error]\n\t"
      "vaddpd %[error], %[low], %[low]"
      : [error] "=&x"(error), [high] "+&x"(high.value), [low] "+x"(low.value)
      : [x] "m"(*reinterpret_cast<const __m256d*>(x)), [y] "x"(y.value));
}

Lanes mask_where_equal(Lanes words, LaneWord word) {
  const __m256i mask =
      _mm256_cmpeq_epi64(_mm256_castpd_si256(words.value), _mm256_set1_epi64x(static_cast<long long>(word)));
  return {_mm256_castsi256_pd(mask)};
}
Lanes or_masked(Lanes a, Lanes b, Lanes mask) { return {_mm256_or_pd(a.value, _mm256_and_pd(b.value, mask.value))}; }

constexpr LaneKernel kPairAvx2Kernel = fp64::Pair<Lanes>::kernel("avx2-pair");

}  // namespace

constinit const LaneKernel kAvx2Kernel = fp64::Montgomery<Lanes>::kernel("avx2");
constinit const LaneKernel kAvx2KernelWithPairs = fp64::Montgomery<Lanes>::kernel("avx2", &kPairAvx2Kernel);
constinit const TwoDigitKernel kAvx2TwoDigits = fp64::TwoDigits<Lanes>::kernel("avx2");

}  // namespace gpucrypt
