#include <gmp.h>

#include "base/limbs.hpp"
#include "kernels/cpu/limb_routines.hpp"

namespace gpucrypt {
namespace {

// GMP 6 asks for none, and then this allocates nothing.
Limbs scratch(mp_size_t limbs) { return Limbs(static_cast<std::size_t>(limbs)); }

mp_size_t signed_size(std::size_t n) { return static_cast<mp_size_t>(n); }

void multiply(Limb* t, const Limb* a, const Limb* b, std::size_t limbs) {
  const mp_size_t n = signed_size(limbs);
  mpn_sec_mul(t, a, n, b, n, scratch(mpn_sec_mul_itch(n, n)).data());
}

void square(Limb* t, const Limb* a, std::size_t limbs) {
  const mp_size_t n = signed_size(limbs);
  mpn_sec_sqr(t, a, n, scratch(mpn_sec_sqr_itch(n)).data());
}

// Row i clears limb i, which then holds that row's carry until all are added at once. The sum is below R + m.
void reduce(Limb* out, Limb* t, const Limb* m, std::size_t limbs, Limb inverse) {
  const mp_size_t n = signed_size(limbs);
  for (mp_size_t i = 0; i < n; ++i) t[i] = mpn_addmul_1(t + i, m, n, t[i] * inverse);
  mpn_cnd_sub_n(mpn_add_n(out, t + n, t, n), out, out, m, n);
}

Limb reduce_with_quotient(Limb* out, Limb* q, Limb* t, const Limb* m, std::size_t limbs, Limb inverse) {
  const mp_size_t n = signed_size(limbs);
  for (mp_size_t i = 0; i < n; ++i) t[i] = mpn_addmul_1(t + i, m, n, q[i] = t[i] * inverse);
  return mpn_cnd_add_n(1, out, t + n, t, n);
}

void select(Limb* out, const Limb* table, std::size_t n, std::size_t entries, std::size_t entry) {
  mpn_sec_tabselect(out, table, signed_size(n), signed_size(entries), signed_size(entry));
}

}  // namespace

constinit const LimbRoutines kGmpRoutines = {multiply, square, reduce, select, reduce_with_quotient};

}  // namespace gpucrypt
