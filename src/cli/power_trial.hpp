#pragma once

#include <cstddef>

#include "cli/speed.hpp"

namespace gpucrypt::cli {

/// Timed powers, for `speed` and the benchmarks: one modulus, and a base and a full-length exponent for each item.
SpeedCase::MakeTrial power_trial(std::size_t bits);

}  // namespace gpucrypt::cli
