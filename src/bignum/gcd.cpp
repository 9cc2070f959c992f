#include "bignum/gcd.hpp"

#include <gmp.h>

#include <algorithm>
#include <bit>

namespace gpucrypt {
namespace {

Mask mask_if_low_bits_zero(LimbView x, std::size_t bits) {
  Limb any = bits < kLimbBits ? x.front() << (kLimbBits - bits) : 0;
  for (const Limb limb : x.first(bits / kLimbBits)) any |= limb;
  return mask_if_zero(any);
}

void shift_right_if(Mask mask, std::span<Limb> x, std::size_t bits) {
  const auto limb = [&](std::size_t i) { return i < x.size() ? x[i] : 0; };
  for (std::size_t i = 0; i < x.size(); ++i) {
    const Limb shifted =
        bits < kLimbBits ? x[i] >> bits | limb(i + 1) << (kLimbBits - bits) : limb(i + bits / kLimbBits);
    x[i] = choose(mask, shifted, x[i]);
  }
}

// Divides both by the largest power of two that they share, in masked steps that are powers of two.
void remove_common_twos(std::span<Limb> a, std::span<Limb> b) {
  for (std::size_t bits = std::bit_floor(kLimbBits * a.size() - 1); bits > 0; bits /= 2) {
    const Mask divides = mask_if_low_bits_zero(a, bits) & mask_if_low_bits_zero(b, bits);
    shift_right_if(divides, a, bits);
    shift_right_if(divides, b, bits);
  }
}

// Stein's binary method, for numbers that are not both even. v stays odd, and each step takes a bit from the two
// lengths until u is 0.
Limbs odd_gcd(Limbs u, Limbs v) {
  const mp_size_t size = std::ssize(u);
  Limbs difference(u.size());
  mpn_cnd_swap(~v.front() & 1, u.data(), v.data(), size);
  for (std::size_t step = 0; step < 2 * kLimbBits * u.size(); ++step) {
    const Limb is_odd = u.front() & 1;
    const Limb is_less = mpn_cnd_sub_n(1, difference.data(), u.data(), v.data(), size);
    mpn_cnd_swap(is_odd & is_less, u.data(), v.data(), size);
    mpn_cnd_sub_n(is_odd, u.data(), u.data(), v.data(), size);
    mpn_rshift(u.data(), u.data(), size, 1);
  }
  return v;
}

}  // namespace

Limbs odd_part(LimbView x) {
  Limbs odd(x.begin(), x.end());
  Limbs zero(x.size());
  remove_common_twos(odd, zero);
  return odd;
}

Limbs quotient(LimbView x, LimbView divisor) {
  Limbs padded(divisor.size() + 1);
  std::ranges::copy(divisor, padded.begin());
  const mp_size_t size = std::ssize(padded);
  Limbs rest(padded.size());
  Limbs result(x.size());
  for (std::size_t bit = kLimbBits * x.size(); bit-- > 0;) {
    mpn_lshift(rest.data(), rest.data(), size, 1);
    rest.front() |= x[bit / kLimbBits] >> bit % kLimbBits & 1;
    mpn_cnd_sub_n(1, rest.data(), rest.data(), padded.data(), size);
    const Limb is_negative = rest.back() >> (kLimbBits - 1);
    mpn_cnd_add_n(is_negative, rest.data(), rest.data(), padded.data(), size);
    result[bit / kLimbBits] |= (is_negative ^ 1) << bit % kLimbBits;
  }
  return result;
}

// b / gcd(a, b) does not change when both are halved.
Limbs least_common_multiple(LimbView a, LimbView b) {
  Limbs u(a.begin(), a.end());
  Limbs v(b.begin(), b.end());
  remove_common_twos(u, v);
  return product(a, quotient(v, odd_gcd(u, v)));
}

}  // namespace gpucrypt
