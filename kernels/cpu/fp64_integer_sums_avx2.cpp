// Four words in an AVX2 register. PlainWords in plain_lanes.hpp is its twin, and says what each operation does.
#include <immintrin.h>

#include "kernels/cpu/fp64_integer_sums.hpp"

namespace gpucrypt {
namespace {

struct Avx2Words {
  static constexpr std::size_t kWidth = 4;
  __m256i value;

  static Avx2Words all(LaneWord x) { return {_mm256_set1_epi64x(static_cast<long long>(x))}; }
  static Avx2Words load(const LaneWord* words) { return {*reinterpret_cast<const __m256i*>(words)}; }
  void store(LaneWord* words) const { *reinterpret_cast<__m256i*>(words) = value; }
};
using Lanes = Avx2Words;

Lanes operator+(Lanes a, Lanes b) { return {_mm256_add_epi64(a.value, b.value)}; }
Lanes operator&(Lanes a, Lanes b) { return {_mm256_and_si256(a.value, b.value)}; }
Lanes operator^(Lanes a, Lanes b) { return {_mm256_xor_si256(a.value, b.value)}; }
Lanes carry_of(Lanes x) { return {_mm256_srli_epi64(x.value, 52)}; }

Lanes plus_double(Lanes x, double y) {
  return {_mm256_castpd_si256(_mm256_add_pd(_mm256_castsi256_pd(x.value), _mm256_set1_pd(y)))};
}
Lanes as_double(Lanes x) { return plus_double(x ^ Lanes::all(fp64::kBitsOfRadix), -fp64::kRadix); }
Lanes as_integer(Lanes x) { return plus_double(x, fp64::kRadix) ^ Lanes::all(fp64::kBitsOfRadix); }

// In assembly, so that each sum stays in its register.
GPUCRYPT_ALWAYS_INLINE void add_biased_halves(Lanes& low, Lanes& high, const LaneWord* x, Lanes y) {
  __m256d half;
  asm volatile(
      "vmovapd %[x], %[half]\n\t"
      "vfmadd213pd %[high_offset], %[y], %[half]\n\t"
      "vpaddq %[half], %[high], %[high]\n\t"
      "vsubpd %[half], %[low_offset], %[half]\n\t"
      "vfmadd231pd %[x], %[y], %[half]\n\t"
      "vpsubq %[half], %[low], %[low]"
      : [half] "=&x"(half), [high] "+&x"(high.value), [low] "+x"(low.value)
      : [x] "m"(*reinterpret_cast<const __m256d*>(x)), [y] "x"(y.value),
        [high_offset] "x"(_mm256_set1_pd(fp64::kHighOffset)), [low_offset] "x"(_mm256_set1_pd(fp64::kLowOffset)));
}

Lanes mask_where_equal(Lanes words, LaneWord word) { return {_mm256_cmpeq_epi64(words.value, Lanes::all(word).value)}; }
Lanes or_masked(Lanes a, Lanes b, Lanes mask) { return {_mm256_or_si256(a.value, (b & mask).value)}; }

}  // namespace

constinit const LaneKernel kAvx2IntegerSumsKernel = fp64::IntegerMontgomery<Lanes>::kernel("avx2");

}  // namespace gpucrypt
