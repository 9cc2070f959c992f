#pragma once

#include "cli/io/line_job.hpp"
#include "gpucrypt/engine.hpp"
#include "gpucrypt/modexp.hpp"

namespace gpucrypt::cli {

/// Lines of "base exponent modulus". The base and the exponent may be negative, as in Python's pow. Then GMP first
/// reduces or inverts the base, in time that depends on the base and the modulus, and in memory that is not wiped.
LineJob power_lines(const Engine& engine, const modexp::Options& options, Radix radix);

}  // namespace gpucrypt::cli
