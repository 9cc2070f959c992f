#pragma once

#include <span>

#include "base/limbs.hpp"
#include "bignum/odd_modulus.hpp"

namespace gpucrypt {

/// x = 1/x mod m, for an x below m and in as many limbs. Returns all ones if there is an inverse; otherwise x means
/// nothing. x, m and the returned mask are secret.
Mask invert_secret(std::span<Limb> x, const OddModulus& modulus);

}  // namespace gpucrypt
