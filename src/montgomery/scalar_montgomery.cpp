#include "montgomery/scalar_montgomery.hpp"

#include <gmp.h>

#include <algorithm>

namespace gpucrypt {

ScalarMontgomery::ScalarMontgomery(const OddModulus& modulus) : modulus_(modulus), product_(2 * size()) {
  const mp_size_t n = std::ssize(modulus.limbs());
  scratch_.resize(static_cast<std::size_t>(std::max(mpn_sec_mul_itch(n, n), mpn_sec_sqr_itch(n))));
}

void ScalarMontgomery::multiply(std::span<Limb> out, LimbView a, LimbView b) {
  mpn_sec_mul(product_.data(), a.data(), std::ssize(a), b.data(), std::ssize(b), scratch_.data());
  reduce_product(out);
}

void ScalarMontgomery::square(std::span<Limb> out, LimbView a) {
  mpn_sec_sqr(product_.data(), a.data(), std::ssize(a), scratch_.data());
  reduce_product(out);
}

void ScalarMontgomery::enter(std::span<Limb> x) { multiply(x, x, modulus_.r_squared(size() * kLimbBits)); }

void ScalarMontgomery::leave(std::span<Limb> x) {
  std::ranges::fill(product_, 0);
  std::ranges::copy(x, product_.begin());
  reduce_product(x);  // at most m, since x < R
  const Limb* m = modulus_.limbs().data();
  const Limb borrow = mpn_cnd_sub_n(1, x.data(), x.data(), m, std::ssize(x));
  mpn_cnd_add_n(borrow, x.data(), x.data(), m, std::ssize(x));
}

// Row i clears limb i, which then holds that row's carry until all are added at once. The sum is below R + m.
void ScalarMontgomery::reduce_product(std::span<Limb> out) {
  const Limb* m = modulus_.limbs().data();
  const mp_size_t n = std::ssize(out);
  Limb* t = product_.data();
  for (mp_size_t i = 0; i < n; ++i) t[i] = mpn_addmul_1(t + i, m, n, t[i] * modulus_.negated_inverse());
  const Limb carry = mpn_add_n(out.data(), t + n, t, n);
  mpn_cnd_sub_n(carry, out.data(), out.data(), m, n);
}

}  // namespace gpucrypt
