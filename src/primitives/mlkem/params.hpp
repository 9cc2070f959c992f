#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "gpucrypt/mlkem.hpp"
#include "kernels/common/mlkem/sets.hpp"

namespace gpucrypt::mlkem {

inline constexpr std::array kAllParams = {Params::mlkem512, Params::mlkem768, Params::mlkem1024};
/// d and z.
inline constexpr std::size_t kKeySeedBytes = 2 * kSeedBytes;

/// Throws for a value that is none of the three.
const Set& set_of(Params params);

enum class Encoding : std::uint8_t { public_key, private_key, ciphertext };

/// The set in which this encoding has this length.
std::optional<Params> params_with_length(Encoding encoding, std::size_t length);

/// Says that `length` is wrong for this encoding, and what it would fit.
std::string wrong_length(Params params, Encoding encoding, std::size_t length);

}  // namespace gpucrypt::mlkem
