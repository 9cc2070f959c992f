#pragma once

#include "cli/line_job.hpp"
#include "cli/text.hpp"
#include "gpucrypt/engine.hpp"
#include "gpucrypt/modexp.hpp"

namespace gpucrypt::cli {

/// Lines of "base exponent modulus".
LineJob modexp_job(const Engine& engine, const modexp::Options& options, Radix radix);

}  // namespace gpucrypt::cli
