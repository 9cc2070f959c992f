// Eight words in an AVX-512 register. PlainWords in plain_lanes.hpp is its twin, and says what each operation does.
#include <immintrin.h>

#include "kernels/cpu/radix52_two_digits.hpp"

namespace gpucrypt {
namespace {

struct Avx512Words {
  static constexpr std::size_t kWidth = 8;
  __m512i value;

  static Avx512Words all(LaneWord x) { return {_mm512_set1_epi64(static_cast<long long>(x))}; }
  static Avx512Words load(const LaneWord* words) { return {_mm512_load_si512(words)}; }
  static Avx512Words load_unaligned(const LaneWord* words) { return {_mm512_loadu_si512(words)}; }
  void store(LaneWord* words) const { _mm512_store_si512(words, value); }
  static Avx512Words limb_in_all(const LaneWord* pair) {
    return {_mm512_maskz_broadcast_i64x2(0xff, _mm_load_si128(reinterpret_cast<const __m128i*>(pair)))};
  }
  void store_first_limb(LaneWord* pair) const {
    _mm_store_si128(reinterpret_cast<__m128i*>(pair), _mm512_maskz_extracti64x2_epi64(0xff, value, 0));
  }
};
using Lanes = Avx512Words;

Lanes operator+(Lanes a, Lanes b) { return {_mm512_add_epi64(a.value, b.value)}; }
Lanes operator-(Lanes a, Lanes b) { return {_mm512_sub_epi64(a.value, b.value)}; }
Lanes operator&(Lanes a, Lanes b) { return {_mm512_and_si512(a.value, b.value)}; }

// Unmasked intrinsics draw a false warning of an uninitialised value from g++ 12. The instructions are the same.
GPUCRYPT_ALWAYS_INLINE Lanes operator>>(Lanes x, unsigned bits) {
  return {_mm512_maskz_srli_epi64(0xff, x.value, bits)};
}
Lanes carry_of(Lanes x) { return x >> radix52::kLimbBits; }
Lanes first_in_all(Lanes x) { return {_mm512_maskz_permutexvar_epi64(0xff, _mm512_setzero_si512(), x.value)}; }
Lanes keep_lanes(Lanes x, unsigned lanes) { return {_mm512_maskz_mov_epi64(static_cast<__mmask8>(lanes), x.value)}; }
Lanes lanes_down(Lanes x, Lanes above) { return {_mm512_maskz_alignr_epi64(0xff, above.value, x.value, 1)}; }
Lanes lanes_up(Lanes below, Lanes x) { return {_mm512_maskz_alignr_epi64(0xff, x.value, below.value, 7)}; }

GPUCRYPT_ALWAYS_INLINE Lanes limbs_up(Lanes below, Lanes x, std::size_t limbs) {
  return {limbs == 1   ? _mm512_maskz_alignr_epi64(0xff, x.value, below.value, 6)
          : limbs == 2 ? _mm512_maskz_alignr_epi64(0xff, x.value, below.value, 4)
                       : _mm512_maskz_alignr_epi64(0xff, x.value, below.value, 2)};
}
template <int A0, int A1, int B0, int B1>
Lanes pick_limbs(Lanes a, Lanes b) {
  return {_mm512_maskz_shuffle_i64x2(0xff, a.value, b.value, A0 | A1 << 2 | B0 << 4 | B1 << 6)};
}

unsigned bits_where_less(Lanes a, Lanes b) { return _mm512_cmplt_epu64_mask(a.value, b.value); }
unsigned bits_where_equal(Lanes a, Lanes b) { return _mm512_cmpeq_epu64_mask(a.value, b.value); }
Lanes add_bits(Lanes x, unsigned bits) {
  return {_mm512_mask_add_epi64(x.value, static_cast<__mmask8>(bits), x.value, Lanes::all(1).value)};
}

// Volatile, to keep the source's order: given the intrinsics, g++ reorders a tile and runs out of registers.
// What an asm writes is a local variable: given a member, g++ 12 keeps the array that holds it in memory.
GPUCRYPT_ALWAYS_INLINE void add_low(Lanes& sum, Lanes a, Lanes b) {
  __m512i x = sum.value;
  asm volatile("vpmadd52luq %2, %1, %0" : "+v"(x) : "v"(a.value), "v"(b.value));
  sum.value = x;
}
GPUCRYPT_ALWAYS_INLINE void add_high(Lanes& sum, Lanes a, Lanes b) {
  __m512i x = sum.value;
  asm volatile("vpmadd52huq %2, %1, %0" : "+v"(x) : "v"(a.value), "v"(b.value));
  sum.value = x;
}
GPUCRYPT_ALWAYS_INLINE void add_halves(Lanes& low, Lanes& high, Lanes a, Lanes b, unsigned lanes) {
  if (lanes == 0xff) {
    add_low(low, a, b);
    add_high(high, a, b);
    return;
  }
  __m512i x = low.value;
  __m512i y = high.value;
  // The space before a mask lets tests/emulated_ifma take it as an argument of a macro.
  asm volatile("vpmadd52luq %3, %2, %0 %{%4%}\n\tvpmadd52huq %3, %2, %1 %{%4%}"
               : "+&v"(x), "+v"(y)
               : "v"(a.value), "v"(b.value), "Yk"(static_cast<__mmask8>(lanes)));
  low.value = x;
  high.value = y;
}

// In assembly, so that both entries are loaded whole: a compiler would make one a masked operand in memory.
GPUCRYPT_ALWAYS_INLINE Lanes chosen_bits(Lanes choice, Lanes if_set, Lanes if_clear, unsigned lanes) {
  __m512i bits = choice.value;
  asm("vpternlogq $0xca, %2, %1, %0 %{%3%}"
      : "+v"(bits)
      : "v"(if_set.value), "v"(if_clear.value), "Yk"(static_cast<__mmask8>(lanes)));
  return {bits};
}

constexpr LaneKernel kLoneIfmaKernel = radix52::Lone<Lanes>::kernel("avx512-ifma-lone");
constexpr LaneKernel kPairIfmaKernel = radix51::Pair<Lanes>::kernel("avx512-ifma-pair", &kLoneIfmaKernel);

}  // namespace

constinit const LaneKernel kIfmaKernel = radix52::Montgomery<Lanes>::kernel("avx512-ifma", &kPairIfmaKernel);
constinit const TwoDigitKernel kIfmaTwoDigits = radix52::TwoDigits<Lanes>::kernel("avx512-ifma");

}  // namespace gpucrypt
