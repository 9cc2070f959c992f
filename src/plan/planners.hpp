// The methods for public exponents, each a function from a big-endian exponent to a plan.
#pragma once

#include <cstdint>
#include <vector>

#include "gpucrypt/bytes.hpp"
#include "plan/plan.hpp"

namespace gpucrypt {

/// Square and multiply from the lowest bit up: the conventional method of Wong et al. (2017).
Plan plan_binary_rtl(ByteView exponent);

/// The same over signed digits: positive ones collect in C, negative ones in D, and the power is C / D.
/// As in the paper, it inverts even when D is 1.
Plan plan_cmm_sdr(ByteView exponent);

/// The digits in {-1, 0, 1}, lowest first, of which no two neighbours are both non-zero. None for 0.
std::vector<int> non_adjacent_form(ByteView exponent);

}  // namespace gpucrypt
