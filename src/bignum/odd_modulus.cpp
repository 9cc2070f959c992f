#include "bignum/odd_modulus.hpp"

namespace gpucrypt {
namespace {

// An odd m is its own inverse mod 2^3, and each Newton step doubles the bits that are right.
Limb negated_inverse_of(Limb m) {
  Limb inverse = m;
  for (std::size_t right_bits = 3; right_bits < kLimbBits; right_bits *= 2) inverse *= 2 - m * inverse;
  return 0 - inverse;
}

}  // namespace

OddModulus::OddModulus(ByteView big_endian)
    : bytes_(big_endian.size()),
      limbs_(to_limbs(big_endian)),
      negated_inverse_(negated_inverse_of(limbs_.front())),
      divisor_(limbs_) {}

OddModulus::~OddModulus() { wipe(&negated_inverse_, sizeof negated_inverse_); }

LimbView OddModulus::r_squared(std::size_t r_bits) const {
  return r_squares_.get<Limbs>(r_bits, [&] { return divisor_.power_of_two(2 * r_bits); });
}

}  // namespace gpucrypt
