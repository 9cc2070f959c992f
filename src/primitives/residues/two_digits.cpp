#include "primitives/residues/two_digits.hpp"

#include <gmp.h>

#include <algorithm>
#include <memory>

#include "bignum/scalar_montgomery.hpp"

namespace gpucrypt::residues {
namespace {

struct SquareOfModulus {
  std::unique_ptr<const OddModulus> value;
};
struct DigitsOfPower {
  Limbs digits;
};

// x += addend, and returns the carry. GMP's mpn_add_1 stops where the carry does.
Limb add_small(std::span<Limb> x, Limb addend) {
  for (Limb& limb : x) {
    limb += addend;
    addend = mask_if_less(limb, addend) & 1;
  }
  return addend;
}

Limb subtract_small(std::span<Limb> x, Limb borrow) {
  for (Limb& limb : x) {
    const Limb before = limb;
    limb -= borrow;
    borrow = mask_if_less(before, borrow) & 1;
  }
  return borrow;
}

// Takes m from (top : x) if it fits, and returns 1 if so.
Limb take_modulus(std::span<Limb> x, Limb& top, LimbView m) {
  const Limb borrow = mpn_cnd_sub_n(1, x.data(), x.data(), m.data(), std::ssize(m));
  const Limb too_small = mask_if_less(top, borrow) & 1;
  mpn_cnd_add_n(too_small, x.data(), x.data(), m.data(), std::ssize(m));
  top -= borrow ^ too_small;
  return too_small ^ 1;
}

// These two return 1 if the result wrapped round m.
Limb add_digit(std::span<Limb> out, LimbView a, LimbView b, LimbView m) {
  Limb carry = mpn_cnd_add_n(1, out.data(), a.data(), b.data(), std::ssize(m));
  return take_modulus(out, carry, m);
}

Limb subtract_digit(std::span<Limb> out, LimbView a, LimbView b, LimbView m) {
  const Limb borrow = mpn_cnd_sub_n(1, out.data(), a.data(), b.data(), std::ssize(m));
  mpn_cnd_add_n(borrow, out.data(), out.data(), m.data(), std::ssize(m));
  return borrow;
}

}  // namespace

const OddModulus& square_of(const OddModulus& m) {
  const auto make = [&] {
    SecretBytes square(2 * m.bytes());
    store_limbs(square, product(m.limbs(), m.limbs()));
    return SquareOfModulus{std::make_unique<const OddModulus>(ByteArgument(square))};
  };
  return *m.memo().get<SquareOfModulus>(0, make).value;
}

LimbView digits_of_power_of_two(const OddModulus& m, std::size_t exponent) {
  const OddModulus& square = square_of(m);
  const auto make = [&] {
    DigitsOfPower power{square.divisor().power_of_two(exponent)};
    TwoDigitArithmetic(m, kGmpRoutines).to_digits(power.digits);
    return power;
  };
  return m.memo().get<DigitsOfPower>(exponent, make).digits;
}

void add_modulo(std::span<Limb> out, LimbView a, LimbView b, LimbView m) { add_digit(out, a, b, m); }
void subtract_modulo(std::span<Limb> out, LimbView a, LimbView b, LimbView m) { subtract_digit(out, a, b, m); }

void add_two_digits(std::span<Limb> out, LimbView a, LimbView b, LimbView m) {
  const std::size_t n = m.size();
  const std::span<Limb> second = out.last(n);
  const Limb wrapped = add_digit(out.first(n), a, b, m);
  add_digit(second, a.last(n), b.last(n), m);
  mpn_cnd_add_n(subtract_small(second, wrapped), second.data(), second.data(), m.data(), std::ssize(m));
}

void subtract_two_digits(std::span<Limb> out, LimbView a, LimbView b, LimbView m) {
  const std::size_t n = m.size();
  const std::span<Limb> second = out.last(n);
  const Limb wrapped = subtract_digit(out.first(n), a, b, m);
  subtract_digit(second, a.last(n), b.last(n), m);
  Limb top = add_small(second, wrapped);
  take_modulus(second, top, m);
}

TwoDigitArithmetic::TwoDigitArithmetic(const OddModulus& m, const LimbRoutines& routines)
    : m_(m), routines_(routines), limbs_(m.limbs().size()), product_(size()), cross_(size()), spare_(size()) {}

void TwoDigitArithmetic::multiply(std::span<Limb> out, LimbView a, LimbView b) {
  routines_.multiply(cross_.data(), &a[limbs_], b.data(), limbs_);
  Limb carry = 0;
  if (b.size() > limbs_) {
    routines_.multiply(product_.data(), a.data(), &b[limbs_], limbs_);
    carry = mpn_cnd_add_n(1, cross_.data(), cross_.data(), product_.data(), std::ssize(cross_));
  }
  routines_.multiply(product_.data(), a.data(), b.data(), limbs_);
  reduce(out, carry);
}

void TwoDigitArithmetic::square(std::span<Limb> out, LimbView a) {
  routines_.multiply(cross_.data(), &a[limbs_], a.data(), limbs_);
  routines_.square(product_.data(), a.data(), limbs_);
  reduce(out, mpn_cnd_add_n(1, cross_.data(), cross_.data(), cross_.data(), std::ssize(cross_)));
}

// z0 < 2m and z1 < 3m. If z0 reaches m, then q is not 0, so neither is z1, and it can give the 1.
void TwoDigitArithmetic::reduce(std::span<Limb> out, Limb cross_carry) {
  const LimbView m = m_.limbs();
  const auto divide = [&](std::span<Limb> digit, Limbs& sum) {
    return routines_.reduce_with_quotient(digit.data(), spare_.data(), sum.data(), m.data(), limbs_,
                                          m_.negated_inverse());
  };
  const std::span<Limb> first = out.first(limbs_);
  const std::span<Limb> second = out.last(limbs_);
  Limb top = divide(first, product_);
  const Limb taken = take_modulus(first, top, m);
  // The upper half of spare_ stays zero.
  top = cross_carry + mpn_cnd_add_n(1, cross_.data(), cross_.data(), spare_.data(), std::ssize(cross_));
  top += divide(second, cross_);
  top -= subtract_small(second, taken);
  take_modulus(second, top, m);
  take_modulus(second, top, m);
}

// x0 - x is a multiple of m, so Montgomery's quotient for it is (x - x0) / m.
void TwoDigitArithmetic::to_digits(std::span<Limb> x) {
  const LimbView m = m_.limbs();
  Limbs first(limbs_);
  ScalarMontgomery(m_, routines_).remainder(first, x);
  mpn_cnd_sub_n(1, product_.data(), first.data(), x.data(), std::ssize(m));
  routines_.reduce_with_quotient(cross_.data(), spare_.data(), product_.data(), m.data(), limbs_, m_.negated_inverse());
  std::ranges::copy(first, x.begin());
  subtract_digit(x.last(limbs_), LimbView(spare_).last(limbs_), spare_, m);
}

void TwoDigitArithmetic::to_number(std::span<Limb> x) {
  const LimbView m = m_.limbs();
  const std::span<Limb> second = x.last(limbs_);
  subtract_digit(second, LimbView(spare_).last(limbs_), second, m);
  routines_.multiply(product_.data(), second.data(), m.data(), limbs_);
  std::ranges::fill(second, 0);
  mpn_cnd_add_n(1, x.data(), x.data(), product_.data(), std::ssize(x));
}

void TwoDigitArithmetic::enter(std::span<Limb> x) {
  to_digits(x);
  multiply(x, x, digits_of_power_of_two(m_, 2 * kLimbBits * limbs_));
}

void TwoDigitArithmetic::leave(std::span<Limb> x) {
  std::fill(std::ranges::copy(x.first(limbs_), product_.begin()).out, product_.end(), 0);
  std::fill(std::ranges::copy(x.last(limbs_), cross_.begin()).out, cross_.end(), 0);
  reduce(x, 0);
  to_number(x);
}

}  // namespace gpucrypt::residues
