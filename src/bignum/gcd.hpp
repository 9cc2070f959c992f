// Divisibility of whole numbers. Every operand and result is secret, and time follows the numbers of limbs alone.
#pragma once

#include "base/limbs.hpp"

namespace gpucrypt {

/// x without its factors of two. x is not 0.
Limbs odd_part(LimbView x);

/// x / divisor, rounded down, in as many limbs as x. The divisor is not 0. It takes a step for each bit of x.
Limbs quotient(LimbView x, LimbView divisor);

/// The least common multiple, in twice as many limbs. a and b have equally many, and neither is 0.
Limbs least_common_multiple(LimbView a, LimbView b);

}  // namespace gpucrypt
