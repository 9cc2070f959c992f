#include "bignum/scalar_montgomery.hpp"

#include <gmp.h>

#include <algorithm>

namespace gpucrypt {

void ScalarMontgomery::multiply(std::span<Limb> out, LimbView a, LimbView b) {
  routines_.multiply(product_.data(), a.data(), b.data(), size());
  reduce_product(out);
}

void ScalarMontgomery::square(std::span<Limb> out, LimbView a) {
  routines_.square(product_.data(), a.data(), size());
  reduce_product(out);
}

void ScalarMontgomery::enter(std::span<Limb> x) { multiply(x, x, modulus_.r_squared(size() * kLimbBits)); }

void ScalarMontgomery::leave(std::span<Limb> x) {
  reduce(x, x);  // at most m, since x < R
  subtract_modulus_if_it_fits(x);
}

void ScalarMontgomery::remainder(std::span<Limb> out, LimbView x) {
  if (x.size() > product_.size()) {
    std::ranges::copy(modulus_.divisor().remainder(x), out.begin());
    return;
  }
  reduce(out, x);
  enter(out);  // below 2m, since R^2 mod m is below m
  subtract_modulus_if_it_fits(out);
}

void ScalarMontgomery::reduce(std::span<Limb> out, LimbView x) {
  std::fill(std::ranges::copy(x, product_.begin()).out, product_.end(), 0);
  reduce_product(out);
}

void ScalarMontgomery::subtract_modulus_if_it_fits(std::span<Limb> x) const {
  const Limb* m = modulus_.limbs().data();
  const Limb borrow = mpn_cnd_sub_n(1, x.data(), x.data(), m, std::ssize(x));
  mpn_cnd_add_n(borrow, x.data(), x.data(), m, std::ssize(x));
}

void ScalarMontgomery::reduce_product(std::span<Limb> out) {
  routines_.reduce(out.data(), product_.data(), modulus_.limbs().data(), size(), modulus_.negated_inverse());
}

void scalar_product(const LimbRoutines& routines, std::span<Limb> out, LimbView a, LimbView b,
                    const OddModulus& modulus) {
  ScalarMontgomery arithmetic(modulus, routines);
  a.data() == b.data() ? arithmetic.square(out, a) : arithmetic.multiply(out, a, b);
  arithmetic.subtract_modulus_if_it_fits(out);
}

}  // namespace gpucrypt
