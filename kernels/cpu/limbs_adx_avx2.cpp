// One item on mulx and the two carry chains of ADX, for batches too small to fill SIMD lanes. GMP's routines add one
// row at a time to memory. These keep the sum of up to eight rows in registers.
#include <immintrin.h>

#include <type_traits>

#include "kernels/cpu/adx_strips.hpp"
#include "kernels/cpu/lane_kernel.hpp"
#include "kernels/cpu/limb_routines.hpp"

namespace gpucrypt {
namespace {

using adx::kWidest;
using adx::Limb;
using adx::Window;

// Cuts n limbs into strips, and calls visit(width as a constant, first limb).
template <std::size_t Width = kWidest, class Visit>
void for_each_strip(std::size_t n, const Visit& visit, std::size_t first = 0) {
  for (; first + Width <= n; first += Width) visit(std::integral_constant<std::size_t, Width>{}, first);
  if constexpr (Width > 1) for_each_strip<Width / 2>(n, visit, first);
}

void multiply(Limb* t, const Limb* a, const Limb* b, std::size_t n) {
  __builtin_memset(t, 0, n * sizeof(Limb));
  for_each_strip(n, [&](auto width, std::size_t first) {
    Window window;
    window.add_rows<width>(t + first, a + first, b, n);
    window.store<width>(t + first + n);
  });
}

void square(Limb* t, const Limb* a, std::size_t n) {
  __builtin_memset(t, 0, n * sizeof(Limb));
  for_each_strip(n, [&](auto width, std::size_t first) {
    Window window;
    window.add_cross_products<width>(t + 2 * first, a + first);
    window.add_rows<width>(t + 2 * first + width, a + first, a + first + width, n - first - width);
    window.store<width>(t + first + n);
  });
  Limb doubling_carry = 0;
  Limb adding_carry = 0;
  for_each_strip(n, [&](auto width, std::size_t first) {
    adx::double_and_add_squares<width>(t + 2 * first, a + first, doubling_carry, adding_carry);
  });
}

// A strip's quotients wait in the limbs that they cleared, until its carries, which belong n limbs higher, replace
// them. Returns the carry of `out`, as 0 or all ones.
template <bool KeepsQuotient>
Limb divide_by_r(Limb* out, Limb* quotient, Limb* t, const Limb* m, std::size_t n, Limb inverse) {
  for_each_strip(n, [&](auto width, std::size_t first) {
    Window window;
    Limb* const q = t + first;
    GPUCRYPT_UNROLL
    for (std::size_t j = 0; j < decltype(width)::value; ++j) {
      const Limb limb = q[j];
      q[j] = (window.lowest() + limb) * inverse;
      if constexpr (KeepsQuotient) quotient[first + j] = q[j];
      window.add_row<width>(m, q[j], limb);
    }
    window.add_rows<width>(q + width, q, m + width, n - width);
    window.store<width>(q);
  });
  Limb overflow = 0;
  for_each_strip(
      n, [&](auto width, std::size_t first) { adx::add<width>(out + first, t + n + first, t + first, overflow); });
  return overflow;
}

// The sum of t's halves is below R + m, so m comes off it if it overflows.
void reduce(Limb* out, Limb* t, const Limb* m, std::size_t n, Limb inverse) {
  const Limb overflow = divide_by_r<false>(out, nullptr, t, m, n, inverse);
  Limb borrow = 0;
  for_each_strip(
      n, [&](auto width, std::size_t first) { adx::subtract_if<width>(0 - overflow, out + first, m + first, borrow); });
}

// Sixteen limbs at a time, where there are that many. The last piece may overlap the one before.
template <std::size_t Vectors>
void select_in_pieces(Limb* out, const Limb* table, std::size_t n, std::size_t entries, std::size_t entry) {
  constexpr std::size_t kPiece = 4 * Vectors;
  if (n < kPiece) {
    if constexpr (Vectors > 1) return select_in_pieces<Vectors / 2>(out, table, n, entries, entry);
    return kGmpRoutines.select(out, table, n, entries, entry);
  }
  for (std::size_t done = 0; done < n; done += kPiece) {
    const std::size_t first = done + kPiece <= n ? done : n - kPiece;
    __m256i chosen[Vectors] = {};
    __m256i entries_to_go = _mm256_set1_epi64x(static_cast<long long>(entry));
    for (std::size_t e = 0; e < entries; ++e) {
      const __m256i mask = _mm256_cmpeq_epi64(entries_to_go, _mm256_setzero_si256());
      const auto* source = reinterpret_cast<const __m256i_u*>(table + e * n + first);
      GPUCRYPT_UNROLL
      for (std::size_t k = 0; k < Vectors; ++k) chosen[k] |= _mm256_loadu_si256(source + k) & mask;
      entries_to_go -= 1;
    }
    GPUCRYPT_UNROLL
    for (std::size_t k = 0; k < Vectors; ++k)
      _mm256_storeu_si256(reinterpret_cast<__m256i_u*>(out + first) + k, chosen[k]);
  }
}

// At 512 bits, which is one strip, the loops' own cost shows, so that size gets a copy without them.
[[gnu::flatten]] void multiply_any(Limb* t, const Limb* a, const Limb* b, std::size_t n) {
  n == kWidest ? multiply(t, a, b, kWidest) : multiply(t, a, b, n);
}
[[gnu::flatten]] void square_any(Limb* t, const Limb* a, std::size_t n) {
  n == kWidest ? square(t, a, kWidest) : square(t, a, n);
}
[[gnu::flatten]] void reduce_any(Limb* out, Limb* t, const Limb* m, std::size_t n, Limb inverse) {
  n == kWidest ? reduce(out, t, m, kWidest, inverse) : reduce(out, t, m, n, inverse);
}

[[gnu::flatten]] Limb reduce_with_quotient(Limb* out, Limb* q, Limb* t, const Limb* m, std::size_t n, Limb inverse) {
  return 0 - divide_by_r<true>(out, q, t, m, n, inverse);
}

}  // namespace

constinit const LimbRoutines kAdxRoutines = {multiply_any, square_any, reduce_any, select_in_pieces<4>,
                                             reduce_with_quotient};

}  // namespace gpucrypt
