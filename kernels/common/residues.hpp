// What the host and the kernels for residues agree on. Plain C++17.
#pragma once

#include <cstdint>

namespace gpucrypt::residues {

enum class Arithmetic : std::uint8_t { product, sum, difference };

/// Of a record in a table. It is public.
using Index = std::uint64_t;
inline constexpr Index kNoIndex = ~Index{0};

}  // namespace gpucrypt::residues
