// Numbers on the host: 64-bit limbs, least significant first. Every function here may be given secrets.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/secret.hpp"
#include "gpucrypt/bytes.hpp"

namespace gpucrypt {

using Limb = std::uint64_t;
using Limbs = SecretVector<Limb>;
using LimbView = std::span<const Limb>;
inline constexpr std::size_t kLimbBits = 64;

constexpr std::size_t ceil_div(std::size_t a, std::size_t b) { return (a + b - 1) / b; }
constexpr std::size_t limbs_for_bytes(std::size_t bytes) { return ceil_div(bytes, sizeof(Limb)); }

/// Reads a big-endian number into limbs that are enough to hold it, and clears those left over.
void load_limbs(std::span<Limb> limbs, ByteView big_endian);
/// The same into new limbs: as many as the bytes need, and at least `min_limbs`.
Limbs to_limbs(ByteView big_endian, std::size_t min_limbs = 1);
/// Writes the low bytes of a number, big-endian, with leading zeros if there is room left.
void store_limbs(std::span<std::uint8_t> big_endian, LimbView limbs);

/// a * b, in a.size() + b.size() limbs. Neither is empty.
Limbs product(LimbView a, LimbView b);

/// Bits [position, position + count) of a big-endian number, with zeros above its end. count <= 8.
inline unsigned bits_at(ByteView big_endian, std::size_t position, unsigned count) {
  const auto byte = [&](std::size_t i) { return i < big_endian.size() ? big_endian[big_endian.size() - 1 - i] : 0U; };
  return (byte(position / 8) | byte(position / 8 + 1) << 8) >> position % 8 & ((1U << count) - 1);
}

}  // namespace gpucrypt
