// What the host and the kernels for residues agree on. Plain C++17.
//
// Modulo a square m^2, a number is held as two digits, x0 - x1 m, and R is only as large as m needs. Then x y / R is
//
//   z0 = (x0 y0 + q m) / R                  Montgomery's reduction modulo m, whose quotient is q
//   z1 = (x0 y1 + x1 y0 + q) / R mod m
//
// That is three products and two reductions of half the size, in place of four and four. The minus sign is what lets q
// be added. Each m that is taken from z0 takes 1 from z1.
#pragma once

#include <cstdint>

namespace gpucrypt::residues {

enum class Arithmetic : std::uint8_t { product, sum, difference };

/// Of a record in a table. It is public.
using Index = std::uint64_t;
inline constexpr Index kNoIndex = ~Index{0};

}  // namespace gpucrypt::residues
