// The check of a plan that came from outside.
#pragma once

#include <cstddef>

#include "gpucrypt/bytes.hpp"
#include "plan/plan.hpp"

namespace gpucrypt {

/// The exponent that the plan raises to, exactly, without leading zeros. Throws if that is negative, if the plan has
/// too many slots, or if a value's exponent has over 64 bits more than `max_bits`. So a step costs one short addition.
Bytes exponent_of(const Draft& draft, std::size_t max_bits);

/// Throws unless a plan's exponent is the one that is wanted. Neither has leading zeros.
void require_same_exponent(ByteView planned, ByteView wanted);

}  // namespace gpucrypt
