// Eight words in an AVX-512 register. PlainWords in plain_lanes.hpp is its twin, and says what each operation does.
#include <immintrin.h>

#include "kernels/cpu/radix52_montgomery.hpp"

namespace gpucrypt {
namespace {

struct Avx512Words {
  static constexpr std::size_t kWidth = 8;
  __m512i value;

  static Avx512Words all(LaneWord x) { return {_mm512_set1_epi64(static_cast<long long>(x))}; }
  static Avx512Words load(const LaneWord* words) { return {_mm512_load_si512(words)}; }
  void store(LaneWord* words) const { _mm512_store_si512(words, value); }
};
using Lanes = Avx512Words;

Lanes operator+(Lanes a, Lanes b) { return {_mm512_add_epi64(a.value, b.value)}; }
// The unmasked intrinsic draws a false warning of an uninitialised value from g++ 12. The instruction is the same.
Lanes carry_of(Lanes x) { return {_mm512_maskz_srli_epi64(0xff, x.value, radix52::kLimbBits)}; }

// Volatile, to keep the source's order: given the intrinsics, g++ reorders a tile and runs out of registers.
GPUCRYPT_ALWAYS_INLINE void add_low(Lanes& sum, Lanes a, Lanes b) {
  asm volatile("vpmadd52luq %2, %1, %0" : "+v"(sum.value) : "v"(a.value), "v"(b.value));
}
GPUCRYPT_ALWAYS_INLINE void add_high(Lanes& sum, Lanes a, Lanes b) {
  asm volatile("vpmadd52huq %2, %1, %0" : "+v"(sum.value) : "v"(a.value), "v"(b.value));
}

// The empty asm hides that the mask came from a mask register, which a compiler could use for a masked load.
Lanes mask_where_equal(Lanes words, LaneWord word) {
  __m512i mask = _mm512_movm_epi64(_mm512_cmpeq_epi64_mask(words.value, Lanes::all(word).value));
  asm("" : "+v"(mask));
  return {mask};
}
Lanes or_masked(Lanes a, Lanes b, Lanes mask) {
  return {_mm512_or_si512(a.value, _mm512_and_si512(b.value, mask.value))};
}

}  // namespace

constinit const LaneKernel kIfmaKernel = radix52::Montgomery<Lanes>::kernel("avx512-ifma");

}  // namespace gpucrypt
