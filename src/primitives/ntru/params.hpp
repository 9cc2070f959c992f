#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>

#include "gpucrypt/ntru.hpp"
#include "kernels/common/ntru/work.hpp"

namespace gpucrypt::ntru {

inline constexpr std::array kAllParams = {Params::hps2048509, Params::hps2048677, Params::hps4096821, Params::hrss701};

/// Throws for a value that is none of the four.
const KemSet& kem_set(Params params);

enum class Encoding : std::uint8_t { public_key, private_key, ciphertext };

/// Says that `length` is wrong for this encoding, and what it would fit.
std::string wrong_length(Params params, Encoding encoding, std::size_t length);

}  // namespace gpucrypt::ntru
